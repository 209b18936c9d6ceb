import { basename } from 'node:path';
import { SIGNATURE_QUESTIONS } from '../contract/evidence-words.ts';
import type { BugSignature, Reproduction } from '../contract/evidence.ts';
import {
  InputError,
  isFolder,
  readPasted,
  reproduce as runReproduce,
  resumeReproduction,
} from '../lab/api/index.ts';
import { inLab, sandboxCommand, withModelOptions, type Context, type ModelFlags } from './command.ts';
import { askInTerminal, canAsk, displayPath, reasonLines, spentLines } from './output.ts';

const FLAGS = {
  inputs: 'inputs',
  precondition: 'precondition',
  assertion_that_fails: 'expected',
  actual_output: 'actual',
  env: 'env',
} as const;
const PARTS = Object.keys(FLAGS) as (keyof BugSignature)[];

type Options = ModelFlags &
  Partial<Record<(typeof FLAGS)[keyof BugSignature] | 'host' | 'check' | 'out' | 'fix', string>> & {
    json?: boolean;
  };

function nextStep({ outcome, dir, missing }: Reproduction): string {
  if (!dir)
    return `Add that to the report, or give ${missing.map((part) => `--${FLAGS[part]}`).join(' and ')}.`;
  const folder = displayPath(dir);
  if (outcome === 'reproduced')
    return `The check is pinned. With a fix:  bugwalk reproduce ${folder} --fix <patch>`;
  if (outcome === 'fix_refused') return 'Nothing was changed. Try another fix.';
  if (outcome === 'fixed')
    return `Add checks with other inputs to \`detects\`, then:  bugwalk probes ${folder} && bugwalk qualify ${folder}`;
  return `Edit the check in ${displayPath(`${dir}/checks`)}, or the signature in case.yaml, then:  bugwalk reproduce ${folder}`;
}

function reproductionText(result: Reproduction): string {
  const { signature, redacted, outcome, message, qualification } = result;
  const width = 'assertion_that_fails  '.length;
  const parts = PARTS.map(
    (part) => part.padEnd(width) + (signature[part] ?? '?').replaceAll('\n', `\n${' '.repeat(width)}`),
  );
  const replaced = Object.entries(redacted).map(([kind, count]) => `${kind} (${count})`);
  return [
    ...parts,
    '',
    ...(replaced.length ? [`Replaced by stand-ins of the same shape: ${replaced.join(', ')}.`] : []),
    ...spentLines(result),
    `${outcome}: ${message}`,
    ...reasonLines(qualification?.reasons ?? []),
    nextStep(result),
  ].join('\n');
}

async function askFor(missing: (keyof BugSignature)[]): Promise<Partial<BugSignature>> {
  const answers: Partial<BugSignature> = {};
  for (const part of missing) answers[part] = await askInTerminal(SIGNATURE_QUESTIONS[part]);
  return answers;
}

async function startOrResume({ lab, run }: Context, source: string, options: Options): Promise<Reproduction> {
  const { host, model, budget, check, out, fix, json } = options;
  const given = Object.fromEntries(PARTS.map((part) => [part, options[FLAGS[part]]]));
  if (await isFolder(source)) {
    if ([host, model, check, out, ...Object.values(given)].some((value) => value !== undefined))
      throw new InputError(
        "A reproduction's folder takes only --fix. Edit its case.yaml and checks for the rest.",
      );
    return resumeReproduction(lab, source, { fix, ...run });
  }
  if (fix !== undefined)
    throw new InputError('--fix goes with the folder that an earlier `bugwalk reproduce` wrote.');
  if (host === undefined) throw new InputError('Name the app that has the bug with --host.');
  return runReproduce(lab, await readPasted(source), {
    ...{ host, model, budgetUsd: budget, check, out, given, ...run },
    name: source === '-' ? undefined : basename(source),
    ask: canAsk() && !json ? askFor : undefined,
  });
}

export const reproduceCommand = withModelOptions(
  sandboxCommand(
    'reproduce',
    'turn a report of a real bug into a pinned red check, and with a fix into a case',
  )
    .argument('<report>', "a text file, - for standard input, or an earlier reproduction's folder")
    .option('--host <host>', 'the app that has the bug: a folder or a name'),
  'to read the report and plan the check (default: rules alone)',
)
  .option('--check <file>', 'your own Playwright check')
  .option('--out <dir>', 'the folder to write (default: one named after the report)')
  .option('--inputs <text>', 'what was sent or done')
  .option('--expected <text>', 'what should have happened')
  .option('--actual <text>', 'the status, value or error that came out')
  .option('--precondition <text>', 'the state that is needed first')
  .option('--env <text>', 'versions and settings')
  .option('--fix <patch>', "with a reproduction's folder: the fix that makes it a case")
  .action(
    inLab(async (context, source: string, options: Options) => {
      const result = await startOrResume(context, source, options);
      const isGood = result.outcome === 'reproduced' || result.outcome === 'fixed';
      const isUndecided =
        result.outcome === 'TEST_FRAMEWORK_NOT_AVAILABLE' ||
        /invalid|incomplete/.test(result.qualification?.verdict ?? '');
      return { json: result, text: reproductionText(result), exitCode: isGood ? 0 : isUndecided ? 3 : 1 };
    }),
  );
