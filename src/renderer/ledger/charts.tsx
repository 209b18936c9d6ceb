import type { LedgerReport } from '../../contract/ledger.ts';
import { formatUsd } from '../../contract/money.ts';
import { Table } from '../ui/Table.tsx';

type Sums = Pick<LedgerReport, 'calls' | 'settledUsd' | 'reservedUsd'>;

const DAYS = 30;
const DAY_MS = 86_400_000;
const MAX_ROWS = 8;

const totalUsd = ({ settledUsd, reservedUsd }: Sums) => settledUsd + reservedUsd;
const percent = (usd: number, max: number) => `${max && (100 * usd) / max}%`;

/** A bar chart of the 30 days up to the last day with a call. */
export function Days({ days }: { days: LedgerReport['byDay'] }) {
  const last = Math.max(...days.map(({ day }) => Date.parse(day)));
  const all = Array.from({ length: DAYS }, (_, index) => {
    const day = new Date(last - (DAYS - 1 - index) * DAY_MS).toISOString().slice(0, 10);
    return days.find((each) => each.day === day) ?? { day, calls: 0, settledUsd: 0, reservedUsd: 0 };
  });
  const max = Math.max(...all.map(totalUsd));
  const words = ({ day, settledUsd, reservedUsd }: (typeof all)[number]) =>
    `${day}: ${formatUsd(settledUsd)} settled, ${formatUsd(reservedUsd)} reserved`;

  return (
    <section>
      <div className="inline">
        <h2 className="wide">By day, UTC</h2>
        <span className="key settled">Settled</span>
        <span className="key reserved">Reserved</span>
      </div>
      <div
        className="days"
        role="img"
        aria-label={all
          .filter(({ calls }) => calls)
          .map(words)
          .join('; ')}
      >
        <span className="muted">{formatUsd(max)}</span>
        {all.map((day) => (
          <div key={day.day} title={words(day)}>
            <i className="reserved" style={{ height: percent(day.reservedUsd, max) }} />
            <i className="settled" style={{ height: percent(day.settledUsd, max) }} />
          </div>
        ))}
      </div>
      <div className="axis muted">
        <span>{all[0]?.day}</span>
        <span>{all.at(-1)?.day}</span>
      </div>
    </section>
  );
}

/** A table of the most expensive rows. */
export function Shares({ title, rows }: { title: string; rows: (Sums & { name: string })[] }) {
  const top = rows.toSorted((a, b) => totalUsd(b) - totalUsd(a)).slice(0, MAX_ROWS);
  const max = Math.max(...top.map(totalUsd));
  return (
    <section>
      <h2>{rows.length > MAX_ROWS ? `${title}: the dearest ${MAX_ROWS} of ${rows.length}` : title}</h2>
      <Table
        label={title}
        columns={['Name', 'Share', '#Calls', '#Settled', '#Reserved']}
        rows={top.map(({ name, calls, settledUsd, reservedUsd }) => [
          name,
          <span className="share">
            <i className="settled" style={{ width: percent(settledUsd, max) }} />
            <i className="reserved" style={{ width: percent(reservedUsd, max) }} />
          </span>,
          ...[calls, formatUsd(settledUsd), formatUsd(reservedUsd)],
        ])}
      />
    </section>
  );
}
