// The stage that changes the source, and nothing else.
import { z } from 'zod';
import type { Analysis, FixReport } from '../../../contract/fix.ts';
import { tool, type AgentWork, type Model } from '../../agents/index.ts';
import { copyName, withWork } from '../../authoring/index.ts';
import { someOf } from '../../core/index.ts';
import { CopyFailure, lastLines, lintCommands, newLintErrors, onCore, withCopy } from '../../engine/index.ts';
import type { SolverSession } from './session.ts';
import type { SolverTestRunner } from './trials.ts';
import { analysisText } from './words.ts';

export const TRIES = 3;

/** Leaves the last try in the container. It passed if the last of `tries` is empty. */
export async function mend(
  desk: SolverSession,
  trials: SolverTestRunner,
  model: Model,
  analysis: Analysis,
): Promise<FixReport> {
  const { shop, bench } = desk;
  const report: FixReport = { summary: '', changed: [], commands: lintCommands(bench.host), tries: [] };

  async function take({ edit }: AgentWork, summary: string) {
    const faults = await faultsOf(desk, trials, edit);
    Object.assign(report, { summary, changed: edit.changed });
    report.tries.push(faults);
    await shop.become(edit.tree);
    await desk.journalEdit(edit.tree);
    const left = TRIES - report.tries.length;
    const undone = edit.ignored.length
      ? [`Taken back, as tests or outside the source: ${someOf(edit.ignored)}.`]
      : [];
    const verdict = faults.length ? `Refused. Tries left: ${left}.` : 'Taken.';
    return { text: [verdict, ...faults, ...undone].join('\n'), done: !faults.length || !left, pin: true };
  }

  const about = "Hands in the fix, which must pass the app's lint and type checks. It costs a try.";
  const submit = tool('submit', about, { summary: z.string() }, ({ summary }) =>
    withWork(shop, (work) => take(work, summary)),
  );
  const task = desk.brief(model, { 'The analysis': analysisText(analysis) });
  await (
    await desk.converse('fixer', model, task, [...desk.editingTools, submit])
  )();
  return report;
}

async function faultsOf(
  desk: SolverSession,
  trials: SolverTestRunner,
  edit: AgentWork['edit'],
): Promise<string[]> {
  if (edit.refused.length) return edit.refused.map((why) => `${why}. A fix may hold only plain files.`);
  if (!edit.changed.length) return ['Nothing in the source was changed.'];
  const { bench } = desk;
  const before = await trials.lint(desk.buggy);
  const source = desk.sourceOf(edit.tree);
  try {
    // With no lint to run, nothing else would build it.
    if (!before.length && bench.host.file.build)
      await onCore(bench, undefined, () =>
        withCopy(bench, { ...source, id: copyName(desk, 'build') }, async () => {}),
      );
    const after = await trials.lint(source);
    const hung = after.filter(({ passed }, at) => passed === undefined && before[at]?.passed !== undefined);
    return [
      ...hung.map(({ command }) => `\`${command}\` no longer ends.`),
      ...newLintErrors(before, after).map(
        ({ command, lines }) => `\`${command}\` finds a new error.${lastLines(lines.join('\n'), 20)}`,
      ),
    ];
  } catch (error) {
    if (error instanceof CopyFailure) return [error.message];
    throw error;
  }
}
