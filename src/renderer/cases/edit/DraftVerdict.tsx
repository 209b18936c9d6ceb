import { COMMANDS } from '../../../contract/commands.ts';
import type { CaseSummary } from '../../../contract/views.ts';
import { Notice } from '../../ui/Notice.tsx';
import { keysText } from '../../ui/words.ts';
import { Summary, type ShownRun } from '../qualification/Summary.tsx';
import { useMatrix } from '../qualification/useMatrix.ts';

function LastRun({ run }: { run: ShownRun & { job: string } }) {
  const { job, matrix } = useMatrix(run.job);
  return job && <Summary job={job} run={run} matrix={matrix} />;
}

/** Shown under the editor: the draft's problem, or the result of its last run. */
export function DraftVerdict({
  item: { dir, problem, last, standing },
  editsBug,
}: {
  item: CaseSummary;
  editsBug: boolean;
}) {
  return (
    <div className="draft-verdict">
      {problem !== null ? (
        <Notice tone="warn">{problem.replaceAll(`${dir}/`, '')}</Notice>
      ) : last ? (
        <LastRun key={last.job} run={{ ...last, standing, current: last.current && !editsBug }} />
      ) : (
        <Notice tone="plain">
          {keysText(COMMANDS.quickRun.keys)} tries the case on one clean, one buggy and one fixed copy.
        </Notice>
      )}
    </div>
  );
}
