import { Option, type Command } from 'commander';
import { ProbeKind } from '../contract/case.ts';
import type { EvaluationRow } from '../contract/evaluation.ts';
import {
  evaluationCsv,
  InputError,
  listEvaluations,
  probeFrom,
  readAndSaveEvaluation,
  regradeEvaluation,
  resumeEvaluation,
  TABLES,
} from '../lab/api/index.ts';
import {
  command,
  dollars,
  forwardJsonOption,
  inLab,
  sandboxCommand,
  wholeNumber,
  type Result,
} from './command.ts';
import { attemptsText, evaluationResult } from './evaluation-text.ts';
import { displayPath, table } from './output.ts';
import { OUT_OPTION, PARALLEL_OPTION } from './solving.ts';

const ID = ['<id>', "the evaluation's id, or its start"] as const;

const resumeCommand = sandboxCommand(
  'resume',
  'go on with an evaluation, and make each attempt that ended in an error again',
)
  .argument(...ID)
  .option('--budget <usd>', 'a new limit for the whole evaluation, with what it has spent', dollars)
  .option(...PARALLEL_OPTION)
  .action(
    inLab(async ({ lab, run }, id: string, { budget, parallel }: { budget?: number; parallel?: number }) =>
      evaluationResult({ evaluation: await resumeEvaluation(lab, id, budget, { ...run, parallel }) }),
    ),
  );

const regradeCommand = sandboxCommand('regrade', 'grade the kept patches again, with no call to a model')
  .argument(...ID)
  .argument('[cases...]', 'cases whose checks have changed since')
  .option(...PARALLEL_OPTION)
  .action(
    inLab(async ({ lab, run }, id: string, cases: string[], { parallel }: { parallel?: number }) =>
      evaluationResult({ evaluation: await regradeEvaluation(lab, id, cases, { ...run, parallel }) }),
    ),
  );

const probeCommand = command('probe', "add an attempt's patch to its case as a probe")
  .argument(...ID)
  .argument('<attempt>', 'its number', wholeNumber(1, 1_000_000))
  .addOption(
    new Option('--as <kind>', 'the kind of probe (default: what its grading shows)').choices(
      ProbeKind.options,
    ),
  )
  .option('--case <case>', 'the case, if it has moved or was given as an export')
  .action(
    inLab(async ({ lab }, id: string, attempt: number, options: { as?: ProbeKind; case?: string }) => {
      const probe = await probeFrom(lab, id, attempt, { kind: options.as, case: options.case });
      const copied = probe.isCopy ? ', in a copy of the case, since the catalog cannot change' : '';
      return {
        json: probe,
        text: `Wrote ${displayPath(probe.file)}${copied}.\nAdmit the case with it:  bugwalk qualify ${displayPath(probe.case)}`,
      };
    }),
  );

function listResult(evaluations: EvaluationRow[]): Result {
  const rows = evaluations.map(({ id, startedAt, outcome, cases, resolved, attempts, solvers }) => [
    ...[id, new Date(startedAt).toLocaleString('sv').slice(0, 16), outcome],
    ...[`${cases}`, `${resolved} of ${attempts}`, solvers.join(', ')],
  ]);
  return {
    json: { evaluations },
    text: rows.length
      ? table([['id', 'started', 'outcome', 'cases', 'resolved', 'solvers'], ...rows])
      : 'No evaluation has run in this workspace. `bugwalk evaluate` starts one.',
  };
}

interface Options {
  attempts?: boolean;
  csv?: (typeof TABLES)[number];
  out?: string;
}

/** Commander gives these options to `evaluation` wherever they are typed, so a subcommand would silently ignore them. */
function refuseOwnOptions(parent: Command, acting: Command): void {
  const given = ['attempts', 'csv', 'out'].find((name) => parent.getOptionValue(name));
  if (given && acting !== parent)
    throw new InputError(
      `\`${acting.name()}\` takes no --${given}. Give it afterwards, to \`bugwalk evaluation <id>\`.`,
    );
}

export const evaluationCommand = command('evaluation', 'list the evaluations, or show, resume or regrade one')
  .argument('[id]', ID[1])
  .option('--attempts', 'list each attempt')
  .addOption(
    new Option('--csv <table>', 'print one table as CSV').choices(TABLES).conflicts(['attempts', 'out']),
  )
  .option(...OUT_OPTION)
  .addCommand(resumeCommand)
  .addCommand(regradeCommand)
  .addCommand(probeCommand)
  .hook('preAction', forwardJsonOption)
  .hook('preAction', refuseOwnOptions)
  .action(
    inLab(async ({ lab }, id: string | undefined, { attempts, csv, out }: Options) => {
      if (!id && (attempts || csv || out))
        throw new InputError("Give an evaluation's id. `bugwalk evaluation` lists them.");
      if (!id) return listResult(await listEvaluations(lab));
      const saved = await readAndSaveEvaluation(lab, id, out);
      const { evaluation } = saved;
      const { json, text } = evaluationResult(saved);
      if (csv) return { json, text: evaluationCsv(evaluation, csv).trimEnd() };
      const next = `Read one:  bugwalk transcript ${evaluation.id} --lane attempt-<n>\nMake a probe of one:  bugwalk evaluation probe ${evaluation.id} <n>`;
      const warnings = evaluation.warnings.map((each) => `warning: ${each}\n`).join('');
      return { json, text: warnings + (attempts ? `${attemptsText(evaluation)}\n\n${next}` : text) };
    }),
  );
