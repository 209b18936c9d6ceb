// All that the report's writer may see: one check's requests and replies, and the two values that it compared.
import type { Exchange } from '../../../contract/observations.ts';
import { InputError, MachineError } from '../../core/index.ts';
import {
  assertedIn,
  bodyText,
  CopyFailure,
  isAsset,
  observe,
  type Asserted,
  type Bench,
  type ObservedCheck,
} from '../../engine/index.ts';
import { declares, planCopies, type Trees } from '../../proof/index.ts';
import type { Case } from '../../source/index.ts';
import { differingExchanges } from '../race/index.ts';

export interface Symptom extends Asserted {
  /** In order, each with its body. */
  requests: string[];
  /** Where the replies of the right and the wrong app differ. */
  replies: string[];
}

/** A report of a longer check would not be read. */
const MOST_REQUESTS = 40;

const requestText = ({ method, url, request }: Exchange) => `${method} ${url} ${bodyText(request)}`.trim();
const requestsOf = ({ traffic }: ObservedCheck) => traffic.filter((each) => !isAsset(each)).map(requestText);
/** Ids and times differ between any two checks. */
const inputsOf = (seen: ObservedCheck) =>
  requestsOf(seen)
    .join('\n')
    .replace(/[0-9a-f]{8}-[0-9a-f-]{27}/g, '');

/** Runs the checks once on clean and on buggy code. Answers with a symptom, and the titles of all checks. */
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

  const showing = seen.flatMap((wrong) => {
    const right = seen.find(({ copy, id }) => copy === 'clean' && id === wrong.id);
    const shows = wrong.copy === 'buggy' && detects(wrong) && wrong.outcome === 'failed';
    return shows && right?.outcome === 'passed' ? { right, wrong } : [];
  });
  const told = showing.find(({ wrong }) => assertedIn(wrong) && requestsOf(wrong).length <= MOST_REQUESTS);
  const asserted = told && assertedIn(told.wrong);
  if (!told || !asserted)
    throw new InputError(
      `No check in \`detects\` passes on clean code, and fails with the bug by comparing two values within ${MOST_REQUESTS} requests. \`bugwalk qualify --quick\` shows what each does.`,
    );
  if (showing.every(({ wrong }) => inputsOf(wrong) === inputsOf(told.wrong)))
    throw new InputError(
      'The report would give away the inputs of every check in `detects`, so a fix could hard-code them. Add a check with other inputs.',
    );

  const [right = [], wrong = []] = [told.right, told.wrong].map(({ traffic }) =>
    traffic.filter((each) => !isAsset(each)),
  );
  const replies = differingExchanges(right, wrong).map((line) =>
    line.trim().replace(/^handed in:/, 'wrong app:'),
  );
  return {
    symptom: { requests: requestsOf(told.wrong), replies, ...asserted },
    titles: [...new Set(seen.map(({ title }) => title))],
  };
}
