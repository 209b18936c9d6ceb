import { difficultyText } from '../../contract/evaluation-words.ts';
import type { Difficulty } from '../../contract/evaluation.ts';
import type { CaseDetail } from '../../contract/views.ts';
import { searchWording, WordingNotice, askToWriteReport } from '../evidence/Report.tsx';
import { lab } from '../lab/connection.ts';
import { runMenuCommand } from '../shell/commands.ts';
import { runAction } from '../shell/toasts.tsx';
import { Badge } from '../ui/Badge.tsx';
import { Facts } from '../ui/Facts.tsx';
import { Table } from '../ui/Table.tsx';

interface Props {
  dir: string;
  detail: CaseDetail;
  difficulty: Difficulty;
}

/** The report is shown as plain text, never as Markdown, because it may be untrusted. */
export function Overview({ dir, detail: { file, report, wording }, difficulty }: Props) {
  const { signature } = file;
  const isEmpty = !report.text.trim();
  return (
    <div className="sheet" tabIndex={0}>
      <section>
        <div className="inline">
          <h2>Report</h2>
          <span className="wide muted">All that an agent is told about the bug.</span>
          <button className="small" onClick={() => runAction(() => askToWriteReport(dir))}>
            Write…
          </button>
          <button className="small" disabled={isEmpty} onClick={() => runAction(() => searchWording(dir))}>
            Search for its wording…
          </button>
          {report.approved ? (
            <Badge word="Approved" tone="good" icon="check" />
          ) : (
            <button
              className="small"
              disabled={isEmpty}
              title="The certificate will say that a person has read it. Any edit ends the approval."
              onClick={() => runAction(() => lab.approveReport(dir, report.sha256))}
            >
              Approve this text
            </button>
          )}
        </div>
        <pre className="output">
          {isEmpty
            ? 'It is empty. Under Edit, write in report.md the symptom, never the cause.'
            : report.text.trim()}
        </pre>
        {wording && <WordingNotice wording={wording} />}
      </section>
      <section aria-label="Difficulty">
        <div className="inline">
          <h2>Difficulty</h2>
          <span className="wide">
            {difficulty.length ? difficultyText(difficulty).replace('solved', 'Solved') : 'Not measured'}
          </span>
          <button className="small" onClick={() => runMenuCommand('newEvaluation')}>
            Evaluate…
          </button>
          <button className="small" disabled={isEmpty} onClick={() => runMenuCommand('fixCase')}>
            Fix with a model…
          </button>
        </div>
      </section>
      <section>
        <h2>Signature</h2>
        <Facts
          of={{
            Inputs: signature.inputs,
            Precondition: signature.precondition,
            'Should happen': signature.assertion_that_fails,
            Happens: signature.actual_output,
            'Depends on': signature.env,
            'Right because': file.expected_because,
            'Pattern from': file.pattern_from
              ?.map(({ repository, commit, licence }) => `${repository} ${commit.slice(0, 9)} (${licence})`)
              .join(', '),
          }}
        />
      </section>
      <section>
        <h2>Checks that detect the bug</h2>
        <Table
          label="Checks that detect the bug"
          columns={['Check', 'Fails with', 'Receives']}
          rows={file.detects.map(({ check, fails_with, received }) => [
            check,
            fails_with,
            <code>{received}</code>,
          ])}
        />
      </section>
    </div>
  );
}
