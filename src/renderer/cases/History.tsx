import { duration } from '../../contract/matrix/words.ts';
import type { CaseDetail } from '../../contract/views.ts';
import { go } from '../shell/place.ts';
import { Badge } from '../ui/Badge.tsx';
import { Blank } from '../ui/Blank.tsx';
import { Table } from '../ui/Table.tsx';
import { lookOf, timeText } from '../ui/words.ts';

export function History({ detail: { history } }: { detail: CaseDetail }) {
  if (!history.length) {
    return (
      <Blank icon="tracks" title="No runs yet">
        <p>Each quick run and admission of this case will be listed here.</p>
      </Blank>
    );
  }
  return (
    <div className="sheet">
      <Table
        label="Runs"
        columns={['Started', 'Verdict', 'Profile', 'Of', '#Took', '_Open']}
        rows={history.map(({ job, verdict, profile, current, startedAt, endedAt }) => [
          timeText(startedAt),
          <Badge {...lookOf(verdict)} />,
          profile,
          current ? 'the case as it is now' : <span className="muted">an earlier version</span>,
          endedAt && duration(endedAt - startedAt),
          <button className="small" onClick={() => go({ screen: 'jobs', job })}>
            Timeline
          </button>,
        ])}
      />
    </div>
  );
}
