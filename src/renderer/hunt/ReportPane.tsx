import {
  ASSUMPTION_WORDS,
  COUNT_COLUMNS,
  countRows,
  estimateLines,
  tallyLines,
  WEEK_COLUMNS,
  weekRows,
} from '../../contract/findings-words.ts';
import { Assumptions, ReportSettings, type FindingsReport } from '../../contract/findings.ts';
import { reveal } from '../cases/actions.ts';
import { lab } from '../lab/connection.ts';
import { usePolled } from '../lab/polled.ts';
import { withPath } from '../shell/ask.tsx';
import { go, usePlace } from '../shell/place.ts';
import { runAction, showToast } from '../shell/toasts.tsx';
import { Field } from '../ui/Field.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Table } from '../ui/Table.tsx';
import { baseName } from '../ui/words.ts';
import type { HuntTabProps } from './draft.ts';

const DEFAULTS = Assumptions.parse({});
const NAMES = Assumptions.keyof().options;

const save = (settings: ReportSettings) =>
  withPath({ kind: 'new folder', title: 'Save the report', name: 'findings-report' }, async (out) => {
    await lab.saveFindingsReport({ ...settings, out });
    showToast('good', `Saved in ${baseName(out)}.`, reveal(out));
  });

function Figures({ report }: { report: FindingsReport }) {
  return (
    <>
      <Table label="Figures" columns={['Measured', '#Value', 'From']} rows={tallyLines(report)} />
      <Table label="By method and severity" columns={COUNT_COLUMNS} rows={countRows(report)} />
      <section>
        <h2>Return on investment: an estimate</h2>
        <p className="muted">{report.estimate.note}</p>
        <Table label="Estimate" columns={['Part', '#Amount', 'Worked out as']} rows={estimateLines(report)} />
      </section>
      {report.weeks.length > 0 && <Table label="By week" columns={WEEK_COLUMNS} rows={weekRows(report)} />}
    </>
  );
}

export function ReportPane({ draft, change, location }: HuntTabProps) {
  const { hunt } = usePlace((state) => state.hunt);
  const typed = (name: keyof Assumptions) => draft.assumptions[name] ?? `${DEFAULTS[name]}`;
  const { data: settings } = ReportSettings.safeParse({
    ...location,
    ...(hunt ? { hunt } : { weeks: Number(draft.weeks) }),
    assumptions: Object.fromEntries(NAMES.map((name) => [name, parseFloat(typed(name))])),
  });
  const { data: report, error } = usePolled(
    JSON.stringify({ settings }),
    async () => settings && lab.readFindingsReport(settings),
    5000,
  );
  const fault = settings
    ? error
    : 'Give 1 to 520 whole weeks, a share from 0 to 1, and a number for each assumption.';

  return (
    <div className="findings-report">
      <div className="sheet" tabIndex={0}>
        {fault && <Notice tone="warn">{fault}</Notice>}
        {report && <Figures report={report} />}
      </div>
      <div className="fields">
        {hunt ? (
          <p>
            Of one hunt.{' '}
            <button className="link" onClick={() => go({ screen: 'hunt', tab: 'Report' })}>
              Show some weeks
            </button>
          </p>
        ) : (
          <Field type="number" label="Weeks" value={draft.weeks} onChange={(weeks) => change({ weeks })} />
        )}
        {NAMES.map((name) => (
          <Field
            key={name}
            type="number"
            label={ASSUMPTION_WORDS[name]}
            value={typed(name)}
            onChange={(value) => change({ assumptions: { ...draft.assumptions, [name]: value } })}
          />
        ))}
        <button disabled={!!fault} onClick={() => settings && runAction(() => save(settings))}>
          Save as HTML and JSON…
        </button>
      </div>
    </div>
  );
}
