import { z } from 'zod';
import { askFor, dataBudget, UnusableAnswer, type Model, type Payer } from '../../agents/index.ts';
import { leaksIn, wrongValues, type HiddenDetails, type WrittenReport } from './check.ts';
import type { Symptom } from './symptom.ts';

const text = z.string().trim().min(1);
const Answer = z.object({
  title: text.max(160).regex(/^.*$/),
  story: text.max(1500).describe('What I was doing, in two to four sentences'),
  subject: text
    .max(160)
    .describe('Fills the gap in "I expected … to be", as in "the number of tasks on that day"'),
  expected: text.describe('The expected value, exactly'),
  observed: text.describe('The observed value, exactly'),
});

/** Returns a run of backticks longer than any in the code. */
const fenceFor = (code: string, minLength: number) =>
  '`'.repeat(Math.max(minLength, ...(code.match(/`+/g) ?? []).map((run) => run.length + 1)));

const quoted = (value: string) => `${fenceFor(value, 1)}${value}${fenceFor(value, 1)}`;

/** Renders the report. The requests and values are added by code, so that the steps are always reproducible. */
function render(
  { title, story, subject }: Omit<WrittenReport, 'expected' | 'observed'>,
  { requests, expected, observed }: Symptom,
): string {
  const sent = requests.join('\n');
  const fence = fenceFor(sent, 3);
  const steps = sent ? [`These are the requests, in order:\n\n${fence}\n${sent}\n${fence}`] : [];
  const values = `I expected ${subject} to be ${quoted(expected)}. I got ${quoted(observed)}.`;
  return `${[`# ${title}`, story, ...steps, values].join('\n\n')}\n`;
}

export function templateReport(symptom: Symptom): string {
  const route = /^\w+ [^\s?]*/.exec(symptom.requests.at(-1) ?? '')?.[0] ?? 'The app';
  const story = 'It happens every time, and with other values than these too.';
  return render({ title: `${route} gives a wrong result`, story, subject: 'the result' }, symptom);
}

/** Deliberately vague: saying what leaked would show the model the patch. */
const LEAK =
  'The report names something from inside the app or its tests. Say only what a user sees, in other words.';

/** Returns the model's report, or the reasons for refusing it. The model is sent only the symptom. */
export async function modelReport(
  payer: Payer,
  model: Model,
  symptom: Symptom,
  hidden: HiddenDetails,
): Promise<{ report?: string; faults: string[] }> {
  let leaks: string[] = [];
  const charsPerRequest = dataBudget(model) / 2 / (symptom.requests.length || 1);
  try {
    const written = await askFor(payer, model, {
      purpose: 'report',
      data: { ...symptom, requests: symptom.requests.map((request) => request.slice(0, charsPerRequest)) },
      schema: Answer,
      check(answer) {
        leaks = leaksIn(render(answer, symptom), hidden);
        return [...wrongValues(answer, symptom), ...(leaks.length ? [LEAK] : [])];
      },
    });
    return { report: render(written, symptom), faults: [] };
  } catch (error) {
    if (!(error instanceof UnusableAnswer)) throw error;
    return {
      faults: error.faults.flatMap((fault) => (fault === LEAK ? leaks.map((leak) => `It ${leak}.`) : fault)),
    };
  }
}
