import type { CaseSummary } from '../../contract/calls.ts';
import { Icon } from '../ui/Icon.tsx';
import { arrowKeys } from '../ui/keys.ts';
import { selectCase } from './store.ts';
import { type Look, LOOKS } from './verdicts.ts';

const GROUPS = [
  ['own', 'Your cases'],
  ['imported', 'Imported'],
  ['catalog', 'Catalog'],
] as const;

export const inListOrder = (cases: CaseSummary[]): CaseSummary[] =>
  GROUPS.flatMap(([origin]) => cases.filter((item) => item.origin === origin));

function lookOf({ problem, last }: CaseSummary): Look {
  if (problem !== null) return { word: 'Cannot be read', tone: 'bad', icon: 'warning' };
  if (!last) return { word: 'Not run yet', tone: 'plain', icon: 'circle' };
  const look = LOOKS[last.verdict];
  if (last.verdict === 'running') return look;
  if (!last.current) return { word: 'Changed since its last run', tone: 'plain', icon: 'circle' };
  return last.profile === 'quick' ? { ...look, word: `${look.word} (quick)` } : look;
}

function Item({ item, selected }: { item: CaseSummary; selected: boolean }) {
  const { word, tone, icon } = lookOf(item);
  return (
    <div
      role="option"
      aria-selected={selected}
      tabIndex={selected ? 0 : -1}
      className={tone}
      onFocus={() => selectCase(item.dir)}
    >
      <Icon name={icon} />
      <span className="title">{item.title || item.name}</span>
      <span className="about">{[word, item.host].filter(Boolean).join(' · ')}</span>
    </div>
  );
}

export function CaseList({ cases, selected }: { cases: CaseSummary[]; selected: string }) {
  return (
    <div role="listbox" aria-label="Cases" className="case-list" onKeyDown={arrowKeys('option', 1)}>
      {GROUPS.map(([origin, label]) => {
        const members = cases.filter((item) => item.origin === origin);
        if (members.length === 0) return null;
        return (
          <div key={origin} role="group" aria-label={label}>
            <div className="group" aria-hidden="true">
              {label} <span>{members.length}</span>
            </div>
            {members.map((item) => (
              <Item key={item.dir} item={item} selected={item.dir === selected} />
            ))}
          </div>
        );
      })}
    </div>
  );
}
