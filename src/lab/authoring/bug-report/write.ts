import { z } from 'zod';
import { askFor, dataBudget, UnusableAnswer, type Model, type Payer } from '../../agents/index.ts';
import { leaksIn, wrongValues, type Secrets, type Written } from './check.ts';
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

/** More backticks than the text has in a row. */
const fenceFor = (code: string, least: number) =>
  '`'.repeat(Math.max(least, ...(code.match(/`+/g) ?? []).map((run) => run.length + 1)));

const quoted = (value: string) => `${fenceFor(value, 1)}${value}${fenceFor(value, 1)}`;

/** Code adds the requests and the values, so that the report can always be followed. */
function render(
  { title, story, subject }: Omit<Written, 'expected' | 'observed'>,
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

/** To say what leaked would show the model the patch. */
const LEAK =
  'The report names something from inside the app or its tests. Say only what a user sees, in other words.';

/** The model's report, or why it was refused. The model is sent the symptom and nothing else. */
export async function modelReport(
  payer: Payer,
  model: Model,
  symptom: Symptom,
  secrets: Secrets,
): Promise<{ report?: string; faults: string[] }> {
  let leaks: string[] = [];
  const share = dataBudget(model) / 2 / (symptom.requests.length || 1);
  try {
    const written = await askFor(payer, model, {
      purpose: 'report',
      data: { ...symptom, requests: symptom.requests.map((request) => request.slice(0, share)) },
      schema: Answer,
      check(answer) {
        leaks = leaksIn(render(answer, symptom), secrets);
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
