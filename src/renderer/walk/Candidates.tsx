import { useMemo, useState } from 'react';
import {
  DROP_CODES,
  DROPS,
  hasReached,
  WALK_STAGES,
  type Drop,
  type WalkStage,
} from '../../contract/funnel.ts';
import type { Candidate } from '../../contract/walk.ts';
import { Blank } from '../ui/Blank.tsx';
import { Facts } from '../ui/Facts.tsx';
import { Icon } from '../ui/Icon.tsx';
import { List } from '../ui/List.tsx';
import { count, matches } from '../ui/words.ts';
import { candidateLook, capital, siteLabel, STAGE_WORDS } from './words.ts';

/** A filter: the candidates that reached a stage, or those that were dropped for one reason. */
export type Group = WalkStage | Drop;

interface Props {
  candidates: Candidate[];
  group: Group;
  onGroup: (group: Group) => void;
  /** Shows a blind spot in the source. */
  onShow: (candidate: Candidate) => void;
}

function CandidateRow({ candidate }: { candidate: Candidate }) {
  const { word, tone, icon } = candidateLook(candidate);
  return (
    <div className={`candidate ${tone}`}>
      <Icon name={icon} />
      <code className="clipped">{siteLabel(candidate)}</code>
      <span className="clipped muted">{candidate.shape}</span>
      <span className="clipped">{word}</span>
    </div>
  );
}

export function CandidateList({ candidates, group, onGroup, onShow }: Props) {
  const [query, setQuery] = useState('');
  const [picked, pick] = useState<string>();
  const shown = useMemo(() => {
    const stage = WALK_STAGES.find((each) => each === group);
    return candidates.filter(
      (each) =>
        (stage ? hasReached(each, stage) : each.dropped === group) &&
        matches(`${siteLabel(each)} ${each.shape} ${candidateLook(each).word} ${each.detail ?? ''}`, query),
    );
  }, [candidates, group, query]);
  const current = shown.find(({ id }) => id === picked) ?? shown[0];

  return (
    <>
      <div className="walk-bar inline">
        <input
          type="search"
          aria-label="Search candidates"
          placeholder="File, shape or test"
          value={query}
          onChange={({ target }) => setQuery(target.value)}
        />
        <select
          aria-label="Stage or reason"
          value={group}
          onChange={({ target }) => onGroup(target.value as Group)}
        >
          {WALK_STAGES.map((stage) => (
            <option key={stage} value={stage}>
              {stage === 'sites' ? 'All candidates' : STAGE_WORDS[stage].word}
            </option>
          ))}
          <optgroup label="Dropped">
            {DROP_CODES.map((drop) => (
              <option key={drop} value={drop}>
                {capital(DROPS[drop])}
              </option>
            ))}
          </optgroup>
        </select>
        <span className="muted">{count(shown.length, 'candidate')}</span>
      </div>
      {current ? (
        <div className="walk-split candidates">
          <List
            label="Candidates"
            keys={shown.map(({ id }) => id)}
            current={current.id}
            rowHeight={28}
            onSelect={pick}
            row={(index) => <CandidateRow candidate={shown[index]!} />}
          />
          <section aria-label="Selected candidate" tabIndex={0}>
            <h2>{siteLabel(current)}</h2>
            <Facts
              of={{
                Shape: current.shape,
                Reached: STAGE_WORDS[current.stage].word,
                Dropped: current.dropped && capital(DROPS[current.dropped]),
                [current.dropped === 'caught' ? 'By' : 'Detail']: current.detail,
                Tests:
                  current.covered !== undefined &&
                  (current.covered ? 'Some run this code' : 'None runs this code'),
              }}
            />
            {hasReached(current, 'survived') && (
              <button onClick={() => onShow(current)}>Show in the source</button>
            )}
          </section>
        </div>
      ) : (
        <Blank icon="search" title={candidates.length ? 'No candidate matches' : 'No candidates'}>
          {!!candidates.length && <p>Clear the search or the filter.</p>}
        </Blank>
      )}
    </>
  );
}
