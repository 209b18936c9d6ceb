import { runTrial, trialCopy } from '../../agents/index.ts';
import type { Tree } from '../../core/index.ts';
import { CopyFailure, firstError, specFiles, type ObservedCopy } from '../../engine/index.ts';
import { buggySource, cleanSource, type LaneContext } from './lane.ts';

/** The author's `run_checks` tool: runs one round on clean code and one on the edit, and returns the results as text. */
export async function tryChecks(context: LaneContext, buggy: Tree, files: Tree): Promise<string> {
  if (!specFiles(files).length) return 'There is no /workspace/case/checks/*.spec.ts.';
  const parts = { suite: false, checks: true };
  const copies = [
    trialCopy(context, 'clean', cleanSource(context), parts),
    trialCopy(context, 'buggy', buggySource(buggy), parts),
  ];
  try {
    const report = ({ spec, failure, rounds }: ObservedCopy) => [
      spec.state === 'clean' ? 'On clean code:' : 'With your edit:',
      ...rounds
        .flat()
        .map(
          (result) => `  ${result.outcome}: ${result.id}${result.errors.length ? firstError(result) : ''}`,
        ),
      ...(failure ? [`  ${failure.message}`] : []),
    ];
    return (await runTrial(context, copies, files)).flatMap(report).join('\n');
  } catch (error) {
    if (error instanceof CopyFailure) return error.message;
    throw error;
  }
}
