// The fix stage, which may change only the source.
import { z } from 'zod';
import type { Analysis, FixReport } from '../../../contract/fix.ts';
import {
  copyName,
  tool,
  withWork,
  type AgentWork,
  type Model,
  type SolverSession,
  type ToolResult,
} from '../../agents/index.ts';
import { changedPaths, runOnce, someOf, type Checkpoints, type Tree } from '../../core/index.ts';
import { buildAndLint, CopyFailure, lastLines, lintCommands, newLintErrors } from '../../engine/index.ts';
import { analysisText } from './report-text.ts';
import type { SolverTestRunner } from './test-runner.ts';

export const MAX_FIX_TRIES = 3;

/** The checkpoint that holds the app as the fixer last left it, submitted or not. */
export const FIXER_FILES = 'files';

const RESTORED_EDIT_NOTICE =
  'You were interrupted. The changes that you had not yet submitted are in place: see `git diff`.';

interface FixSubmission {
  edit: AgentWork['edit'];
  summary: string;
}

/** Leaves the last try in the container. That try passed if the last item of the report's `tries` is empty. */
export async function runFixStage(
  session: SolverSession,
  runner: SolverTestRunner,
  model: Model,
  analysis: Analysis,
  checkpoints: Checkpoints,
): Promise<FixReport> {
  const { container, bench } = session;
  const report: FixReport = { summary: '', changed: [], commands: lintCommands(bench.host), tries: [] };

  const nextTry = (part: string) => `try ${report.tries.length + 1} ${part}`;

  async function judgeSubmission({ edit, summary }: FixSubmission): Promise<ToolResult> {
    await checkpoints.save(nextTry('submission'), { edit, summary });
    const faults = await runOnce(checkpoints, nextTry('faults'), () => findFixFaults(session, runner, edit));
    Object.assign(report, { summary, changed: edit.changed });
    report.tries.push(faults);
    await container.setApp(edit.tree);
    await session.journalEdit(edit.tree);
    const left = MAX_FIX_TRIES - report.tries.length;
    const undone = edit.ignored.length
      ? [`Taken back, as tests or outside the source: ${someOf(edit.ignored)}.`]
      : [];
    const verdict = faults.length ? `Refused. Tries left: ${left}.` : 'Taken.';
    return { text: [verdict, ...faults, ...undone].join('\n'), done: !faults.length || !left, pin: true };
  }

  // First go through the tries that were submitted in an earlier job.
  let last: ToolResult | undefined;
  for (let saved; (saved = await checkpoints.load<FixSubmission>(nextTry('submission')));) {
    last = await judgeSubmission(saved);
    if (last.done) return report;
  }

  // Then put back what the fixer had written since.
  const earlierApp = await checkpoints.load<Tree>(FIXER_FILES);
  const hasUnsubmittedEdit = !!earlierApp && changedPaths(container.app, earlierApp).length > 0;
  if (hasUnsubmittedEdit) {
    await container.setApp(earlierApp);
    await session.journalEdit(earlierApp);
  }

  const saveFiles = (app: Tree) => checkpoints.save(FIXER_FILES, app);
  const description = "Hands in the fix, which must pass the app's lint and type checks. It costs a try.";
  const submit = tool('submit', description, { summary: z.string() }, ({ summary }) =>
    withWork(container, async ({ edit }) => {
      const result = await judgeSubmission({ edit, summary });
      await saveFiles(container.app);
      return result;
    }),
  );
  const task = session.taskText(model, {
    'The analysis': analysisText(analysis),
    'Your last try, which is in place': last?.text,
    'Your unsubmitted edit': hasUnsubmittedEdit ? RESTORED_EDIT_NOTICE : undefined,
  });
  const work = await session.converse({
    role: 'fixer',
    model,
    task,
    tools: [...session.editingTools(saveFiles), submit],
  });
  await work();
  return report;
}

async function findFixFaults(
  session: SolverSession,
  runner: SolverTestRunner,
  edit: AgentWork['edit'],
): Promise<string[]> {
  if (edit.refused.length) return edit.refused.map((why) => `${why}. A fix may hold only plain files.`);
  if (!edit.changed.length) return ['Nothing in the source was changed.'];
  const { bench } = session;
  const before = await runner.lint(session.buggy);
  const source = { tree: edit.tree };
  try {
    // With no lint to run, nothing else would build it.
    if (!before.length && bench.host.file.build)
      await buildAndLint(bench, copyName(session, 'build'), source);
    const after = await runner.lint(source);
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
