import { type ReactNode, useState } from 'react';
import { create } from 'zustand';
import { OUTCOME_WORDS } from '../../contract/matrix/words.ts';
import type { Outline, Track } from '../../contract/timeline.ts';
import { arrowKeys } from '../ui/keys.ts';
import { Notice } from '../ui/Notice.tsx';
import { useLoad } from './load.ts';
import { useOutline } from './outline.ts';
import { ReplayButton } from './Replay.tsx';
import { Requests } from './Requests.tsx';
import { Screenshot } from './Screenshot.tsx';
import { SideHead } from './SideHead.tsx';
import { copiesBeside, loadSides, type Side, twinCopy } from './sides.ts';
import { Log, NoResult } from './Text.tsx';
import { outcomeTone } from './tones.ts';
import { durationText, shortCheckTitle } from './words.ts';

const TABS = ['Result', 'Requests', 'Log'] as const;
/** Global, so that the selected tab persists from one check to the next. */
const useTab = create<{ tab: (typeof TABS)[number] }>(() => ({ tab: 'Result' }));

interface Props {
  outline: Outline;
  copy: Track;
  check: string;
  round: number | undefined;
}

export function CheckEvidence({ outline, copy, check, round }: Props) {
  const { tab } = useTab();
  const twin = useOutline(outline.twin?.job).outline;
  const [besideTwin, setBesideTwin] = useState(false);
  const reloadKey = copiesBeside(outline, copy).map((track) => [
    track.span,
    track.status,
    twinCopy(track, twin)?.span,
  ]);
  const { value, error } = useLoad(
    [outline.job.id, copy.id, check, round, besideTwin, reloadKey],
    async () => ({
      check,
      ...(await loadSides({ outline, twin, copy, check, round, besideTwin })),
    }),
  );
  if (!value) return error && <Notice tone="bad">{error}</Notice>;

  const { sides, requests } = value;
  const title = outline.checks.find(({ id }) => id === value.check)?.title ?? shortCheckTitle(value.check);
  const own = sides.find(({ selected }) => selected);
  const differing = requests.filter(({ differs }) => differs).length;
  const hasTrace = sides.some((side) => side.run?.trace ?? side.twin?.trace);
  const columns = (cell: (side: Side) => ReactNode) => (
    <div className="tl-columns tl-tall">
      {sides.map((side) => (
        <div key={side.name}>{side.run ? cell(side) : <NoResult track={side.track} />}</div>
      ))}
    </div>
  );

  return (
    <>
      <header>
        <h2 title={title}>{title}</h2>
        {own?.run && (own.track.planned?.rounds ?? 0) > 1 && <small>round {own.run.round}</small>}
        <div role="tablist" aria-label="Evidence" onKeyDown={arrowKeys('tab', TABS.length)}>
          {TABS.map((name) => (
            <div
              key={name}
              role="tab"
              aria-selected={name === tab}
              tabIndex={name === tab ? 0 : -1}
              onFocus={() => useTab.setState({ tab: name })}
            >
              {name}{' '}
              {name === 'Requests' && differing > 0 && <mark title="How many differ">{differing}</mark>}
            </div>
          ))}
        </div>
        {twinCopy(copy, twin) && (
          <button className="small" aria-pressed={besideTwin} onClick={() => setBesideTwin(!besideTwin)}>
            Beside {outline.twin?.is}
          </button>
        )}
        {!hasTrace && <ReplayButton outline={outline} twin={twin} label="Replay for traces" />}
      </header>
      <div className="tl-body" role="tabpanel" aria-label={tab} tabIndex={0}>
        <div className="tl-columns tl-heads-row">
          {sides.map((side) => (
            <SideHead key={side.name} side={side} twinIs={outline.twin?.is} round={own?.run?.round} />
          ))}
        </div>
        {tab === 'Result' && columns((side) => <Result side={side} others={sides} />)}
        {tab === 'Requests' && <Requests key={value.check} sides={sides} requests={requests} />}
        {tab === 'Log' &&
          columns(({ run }) => <Log blob={run?.log} none="No output of the app in this round." />)}
      </div>
    </>
  );
}

function Result({ side: { name, run, expected }, others }: { side: Side; others: Side[] }) {
  if (!run) return null;
  const usesBrowser = others.some((side) => side.run?.screenshots ?? side.twin?.screenshots);
  return (
    <>
      {run.screenshots?.map((blob, index) => (
        <Screenshot key={`${index} ${blob}`} blob={blob} label={`The page on ${name}`} />
      ))}
      {run.message ? (
        <pre className={`tl-failure ${outcomeTone(run.outcome, expected)}`}>{run.message}</pre>
      ) : (
        <p className="tl-none">
          {run.outcome === 'passed'
            ? `Every assertion held, in ${durationText(run.ms)}.`
            : `It was ${OUTCOME_WORDS[run.outcome]}.`}
        </p>
      )}
      {usesBrowser && !run.screenshots && (
        <p className="tl-none">No screenshot: only the first round of a tree's first two copies takes one.</p>
      )}
    </>
  );
}
