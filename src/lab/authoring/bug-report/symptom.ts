// Records a bug's symptom, which is all that the report's writer may see: one check's requests and replies, and the two
// values that it compared.
import type { Exchange } from '../../../contract/observations.ts';
import { InputError, MachineError } from '../../core/index.ts';
import {
  assertedIn,
  bodyText,
  CopyFailure,
  declares,
  differingExchanges,
  isAsset,
  observe,
  type Asserted,
  type Bench,
  type ObservedCheck,
} from '../../engine/index.ts';
import { planCopies, type Trees } from '../../proof/index.ts';
import type { Case } from '../../source/index.ts';

export interface Symptom extends Asserted {
  /** In order, each with its body. */
  requests: string[];
  /** The differences between the replies of the clean and the buggy app. */
  replies: string[];
}

/** A report with more requests would be too long to read. */
const MAX_REQUESTS = 40;

const requestText = ({ method, url, request }: Exchange) => `${method} ${url} ${bodyText(request)}`.trim();
const requestLines = ({ traffic }: ObservedCheck) =>
  traffic.filter((each) => !isAsset(each)).map(requestText);
/** A check's requests without their UUIDs, which differ between any two checks. */
const comparableInputs = (seen: ObservedCheck) =>
  requestLines(seen)
    .join('\n')
    .replace(/[0-9a-f]{8}-[0-9a-f-]{27}/g, '');

/** Runs the checks once on clean and once on buggy code. Returns a symptom, and the titles of all checks. */
export async function recordSymptom(
  bench: Bench,
  kase: Case,
  trees: Trees,
  jobs?: number,
): Promise<{ symptom: Symptom; titles: string[] }> {
  const copies = planCopies(trees, 'quick')
    .flat()
    .filter(({ state }) => state !== 'fixed')
    .map((copy) => ({ ...copy, suite: false }));
  const detects = (check: Pick<ObservedCheck, 'id' | 'title'>) =>
    kase.file.detects.some((entry) => declares(entry, check));
  const seen = await observe(bench, kase.checks, copies, { jobs, detects }).catch((error: unknown) => {
    throw error instanceof CopyFailure
      ? new MachineError(`No symptom could be recorded. ${error.message}`)
      : error;
  });

  const detecting = seen.flatMap((wrong) => {
    const right = seen.find(({ copy, id }) => copy === 'clean' && id === wrong.id);
    const shows = wrong.copy === 'buggy' && detects(wrong) && wrong.outcome === 'failed';
    return shows && right?.outcome === 'passed' ? { right, wrong } : [];
  });
  const reported = detecting.find(
    ({ wrong }) => assertedIn(wrong) && requestLines(wrong).length <= MAX_REQUESTS,
  );
  const asserted = reported && assertedIn(reported.wrong);
  if (!reported || !asserted)
    throw new InputError(
      `No check in \`detects\` passes on clean code, and fails with the bug by comparing two values within ${MAX_REQUESTS} requests. \`bugwalk qualify --quick\` shows what each does.`,
    );
  if (detecting.every(({ wrong }) => comparableInputs(wrong) === comparableInputs(reported.wrong)))
    throw new InputError(
      'The report would give away the inputs of every check in `detects`, so a fix could hard-code them. Add a check with other inputs.',
    );

  const [right = [], wrong = []] = [reported.right, reported.wrong].map(({ traffic }) =>
    traffic.filter((each) => !isAsset(each)),
  );
  const replies = differingExchanges(right, wrong).map((line) =>
    line.trim().replace(/^handed in:/, 'wrong app:'),
  );
  return {
    symptom: { requests: requestLines(reported.wrong), replies, ...asserted },
    titles: [...new Set(seen.map(({ title }) => title))],
  };
}
