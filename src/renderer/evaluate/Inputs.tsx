// Form controls for an evaluation's inputs: cases, and patches that other tools have made.
import type { PathQuestion } from '../../contract/bridge.ts';
import type { CaseRow } from '../../contract/views.ts';
import { withPath } from '../shell/ask.tsx';
import { go } from '../shell/place.ts';
import { runAction } from '../shell/toasts.tsx';
import { Icon } from '../ui/Icon.tsx';
import { count, baseName } from '../ui/words.ts';
import type { EvaluationDraft } from './draft.ts';

interface Choice {
  cases: CaseRow[];
  chosen: string[];
  onChange: (dirs: string[]) => void;
}

export function CaseChoice({ cases, chosen, onChange }: Choice) {
  const isAll = chosen.length === cases.length;
  return (
    <div className="entrants" role="group" aria-label="Cases">
      <div className="choices">
        {cases.map(({ dir, title, host }) => (
          <label key={dir} className="inline" title={dir}>
            <input
              type="checkbox"
              checked={chosen.includes(dir)}
              onChange={({ target }) =>
                onChange(target.checked ? [...chosen, dir] : chosen.filter((each) => each !== dir))
              }
            />
            <span className="wide clipped">{title}</span>
            <span className="muted">{baseName(host)}</span>
          </label>
        ))}
      </div>
      <div className="inline">
        <span className="wide muted">
          {cases.length
            ? `${chosen.length} of ${count(cases.length, 'qualified case')}.`
            : 'No case has qualified here yet.'}
        </span>
        {cases.length ? (
          <button
            type="button"
            className="link"
            onClick={() => onChange(isAll ? [] : cases.map(({ dir }) => dir))}
          >
            {isAll ? 'Choose none' : 'Choose all'}
          </button>
        ) : (
          <button type="button" className="link" onClick={() => go({ screen: 'cases' })}>
            Qualify one
          </button>
        )}
      </div>
    </div>
  );
}

const SOURCES = {
  predictions: ['Add predictions…', { kind: 'file', title: "Predictions in SWE-bench's form" }],
  harbor: ['Add a Harbor job…', { kind: 'folder', title: "A Harbor job's folder" }],
} satisfies Record<string, [string, PathQuestion]>;

export function ImportedAttempts({
  draft,
  onChange,
}: {
  draft: EvaluationDraft;
  onChange: (change: Partial<EvaluationDraft>) => void;
}) {
  const kinds = Object.keys(SOURCES) as (keyof typeof SOURCES)[];
  const without = (kind: (typeof kinds)[number], path: string) => draft[kind].filter((each) => each !== path);
  return (
    <div className="entrants" role="group" aria-label="Results from elsewhere">
      {kinds.flatMap((kind) =>
        draft[kind].map((path) => (
          <div key={path} className="inline" title={path}>
            <span className="wide clipped">{baseName(path)}</span>
            <button
              type="button"
              className="bare"
              aria-label={`Remove ${baseName(path)}`}
              onClick={() => onChange({ [kind]: without(kind, path) })}
            >
              <Icon name="cross" />
            </button>
          </div>
        )),
      )}
      <div className="inline">
        <span className="wide muted">Their patches are graded here.</span>
        {kinds.map((kind) => (
          <button
            key={kind}
            type="button"
            className="link"
            onClick={() =>
              runAction(() =>
                withPath(SOURCES[kind][1], (path) => onChange({ [kind]: [...without(kind, path), path] })),
              )
            }
          >
            {SOURCES[kind][0]}
          </button>
        ))}
      </div>
    </div>
  );
}
