import { OUTCOME_WORDS } from '../../contract/matrix/words.ts';
import type { SuiteRun } from '../../contract/observations.ts';
import type { Track } from '../../contract/timeline.ts';
import { lab } from '../lab/connection.ts';
import { ToneIcon } from './Glyph.tsx';
import { useLoad, useRecording } from './load.ts';
import { Log, NoResult } from './Text.tsx';
import { suiteTone } from './tones.ts';
import { suiteWords } from './words.ts';

const MAX_TESTS = 300;

export function SuiteEvidence({ job, copy }: { job: string; copy: Track }) {
  const { suite, planned } = copy;
  const logs = useLoad([suite?.seq, copy.status], () => lab.readSuiteLogs(job, copy.id));

  return (
    <>
      <header>
        <h2>Suite on {copy.id}</h2>
        {suite && (
          <span className={`tl-outcome ${suiteTone(suite)}`}>
            <ToneIcon tone={suiteTone(suite)} /> {suiteWords(suite)}
          </span>
        )}
      </header>
      {planned?.suite === false ? (
        <p className="tl-none tl-padded">The suite does not run on this copy.</p>
      ) : (
        <div className="tl-halves">
          <div className="tl-body tl-padded" role="group" aria-label="Tests" tabIndex={0}>
            {suite ? <Tests blob={suite.tests} counted={suite.failed} /> : <NoResult track={copy} />}
          </div>
          <div className="tl-body tl-padded" role="group" aria-label="Log" tabIndex={0}>
            {(logs.value?.length === 0 ? [undefined] : logs.value)?.map((blob, index) => (
              <Log key={index} blob={blob} none="No output of the suite." />
            ))}
          </div>
        </div>
      )}
    </>
  );
}

function Tests({ blob, counted }: { blob: string; counted: number }) {
  const { value, error } = useRecording(blob);
  if (!value) return <p className="tl-none">{error}</p>;
  const { tests, faults, silence } = JSON.parse(value) as SuiteRun;
  const rank = (outcome: string) => (outcome === 'passed' ? 2 : outcome === 'skipped' ? 1 : 0);
  const sorted = tests.toSorted((a, b) => rank(a.outcome) - rank(b.outcome));

  return (
    <>
      {[...(silence ? [silence] : []), ...faults].map((text, index) => (
        <pre key={index} className="tl-failure bad">
          {text}
        </pre>
      ))}
      {tests.filter(({ outcome }) => rank(outcome) === 0).length > counted && (
        <p className="tl-none">Tests that the baseline set aside are listed here, but not counted.</p>
      )}
      {sorted.slice(0, MAX_TESTS).map((test, index) => {
        const tone = (['bad', 'warn', 'good'] as const)[rank(test.outcome)] ?? 'bad';
        const label = [test.suite, test.file, ...test.path, test.title].filter(Boolean).join(' › ');
        return (
          <div key={index}>
            <p className={`tl-test ${tone}`}>
              <ToneIcon tone={tone} />
              <span title={label}>{tone === 'good' ? test.title : label}</span>{' '}
              {tone !== 'good' && <small>{OUTCOME_WORDS[test.outcome]}</small>}
            </p>
            {test.message && <pre className={`tl-failure ${tone}`}>{test.message}</pre>}
          </div>
        );
      })}
      {tests.length > MAX_TESTS && <p className="tl-none">And {tests.length - MAX_TESTS} more.</p>}
    </>
  );
}
