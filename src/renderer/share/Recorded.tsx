// A certificate's results, and a replay's beside them.
import type { Certificate, CertifiedCopy } from '../../contract/certificate.ts';
import type { MatrixRow } from '../../contract/matrix/matrix.ts';
import { progressWords, suiteScopeWords } from '../../contract/matrix/words.ts';
import { Summary } from '../cases/qualification/Summary.tsx';
import { useMatrix } from '../cases/qualification/useMatrix.ts';
import { CancelButton } from '../jobs/CancelButton.tsx';
import { go } from '../shell/place.ts';
import { Table } from '../ui/Table.tsx';

const suiteWords = (passed: number, of: number) => `${passed} of ${of} tests pass`;
const checkWords = (failing: number, of: number) =>
  failing ? `${failing} of ${of} checks fail` : `all ${of} checks pass`;

function recordedWords({ suiteRuns: [suite], suiteScope, checks }: CertifiedCopy): [string, string] {
  const failing = checks.filter(({ failed, timedOut, skipped }) => failed + timedOut + skipped).length;
  const scope = suiteScopeWords(suiteScope);
  const ran = suite && suiteWords(suite.passed, suite.passed + suite.failed + suite.notRun);
  return [
    ran && scope ? `${ran} (${scope})` : (ran ?? scope ?? 'not run'),
    checkWords(failing, checks.length),
  ];
}

function replayedWords(row: MatrixRow): string {
  const [suite, ...checks] = row.cells.map(({ observed }) => observed);
  if (row.status !== 'ran' || !suite) return progressWords(row);
  const passed = suite.outcome === 'passed' ? suite.count : suite.of - suite.count;
  return `${suiteWords(passed, suite.of)}, ${checkWords(checks.filter((each) => each?.outcome !== 'passed').length, checks.length)}`;
}

export function Recorded({ certificate: { copies } }: { certificate: Certificate }) {
  return (
    <section>
      <h2>What the certificate records</h2>
      <Table
        label="Recorded copies"
        columns={['Copy', 'Suite', 'Checks', '#Rounds']}
        rows={copies.map((copy) => [
          `${copy.name}${copy.madeByLab ? ', made by the lab' : ''}`,
          ...recordedWords(copy),
          copy.rounds,
        ])}
      />
    </section>
  );
}

export function Replayed({ id, certificate }: { id: string; certificate: Certificate }) {
  const { job, over, matrix } = useMatrix(id);
  if (!job) return null;
  const rows = matrix.rows.map((row) => {
    const recorded = certificate.copies.find(({ state }) => state === row.copy.state);
    return [row.copy.id, recorded && recordedWords(recorded).join(', '), replayedWords(row)];
  });
  return (
    <section className="replayed">
      <div className="inline">
        <h2 className="wide">Replay on fresh copies</h2>
        <button className="link" onClick={() => go({ screen: 'jobs', job: id })}>
          Timeline
        </button>
        {!over && <CancelButton job={id} />}
      </div>
      <Summary job={job} run={{ current: true }} matrix={matrix} />
      <Table label="Recorded and replayed" columns={['Copy', 'Recorded', 'Replayed here']} rows={rows} />
    </section>
  );
}
