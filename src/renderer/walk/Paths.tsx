import { useId } from 'react';
import type { PathQuestion } from '../../contract/bridge.ts';
import { withPath } from '../shell/ask.tsx';
import { runAction } from '../shell/toasts.tsx';
import { Icon } from '../ui/Icon.tsx';
import { baseName } from '../ui/words.ts';

interface Props {
  label: string;
  hint: string;
  /** The text shown while there is no path. */
  empty: string;
  action: string;
  kind: PathQuestion['kind'];
  paths: string[];
  onAdd: (path: string) => void;
  onRemove: (path: string) => void;
}

/** A field whose values are files or folders. */
export function Paths({ label, hint, empty, action, kind, paths, onAdd, onRemove }: Props) {
  const id = useId();
  return (
    <div className="field paths" role="group" aria-labelledby={id}>
      <div className="inline">
        <span id={id} className="wide">
          {label}
        </span>
        <button
          type="button"
          className="link"
          onClick={() => runAction(() => withPath({ title: label, kind }, onAdd))}
        >
          {action}
        </button>
      </div>
      <ul>
        {!paths.length && <li className="inline muted">{empty}</li>}
        {paths.map((path) => (
          <li key={path} className="inline" title={path}>
            <span className="clipped">{baseName(path)}</span>
            <span className="wide clipped muted">{path.slice(0, -baseName(path).length)}</span>
            <button
              type="button"
              className="bare"
              aria-label={`Remove ${baseName(path)}`}
              onClick={() => onRemove(path)}
            >
              <Icon name="cross" />
            </button>
          </li>
        ))}
      </ul>
      <small>{hint}</small>
    </div>
  );
}
