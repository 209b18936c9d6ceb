import { routesLine, UNREACHED, UNREPLAYED } from '../../contract/reach-words.ts';
import type { Traffic } from '../../contract/walk.ts';
import { Notice } from '../ui/Notice.tsx';
import { Table } from '../ui/Table.tsx';
import { capital } from './words.ts';

/** How far requests got on each route, and what the user could give to get further. */
export function RouteList({ traffic }: { traffic: Traffic | undefined }) {
  if (!traffic?.declared)
    return <p className="walk-routes muted">This walk has not listed the app's routes.</p>;
  const { declared, unreplayed = [], advice = [], login } = traffic;
  const missedFirst = declared.toSorted((a, b) => Number(!a.why) - Number(!b.why));
  return (
    <section className="walk-routes" aria-label="Routes" tabIndex={0}>
      <p>
        {routesLine(traffic)}.{login && ` Logged in as ${login}.`}
      </p>
      {advice.map((line) => (
        <Notice key={line} tone="warn">
          {line}
        </Notice>
      ))}
      {declared.length > 0 && (
        <Table
          label="Routes of the app"
          columns={['Route', 'Outcome', 'Reply']}
          rows={missedFirst.map(({ route, why, reply, status }) => [
            <code key="route">{route}</code>,
            why ? capital(UNREACHED[why]) : 'Reached',
            reply ?? status,
          ])}
        />
      )}
      {unreplayed.length > 0 && (
        <Table
          label="Recorded requests that did not replay"
          columns={['Did not replay', 'Requests', 'Status now', 'Likely cause']}
          rows={unreplayed.map(({ route, count, status, why }) => [
            <code key="route">{route}</code>,
            count,
            status || 'No reply',
            capital(UNREPLAYED[why]),
          ])}
        />
      )}
    </section>
  );
}
