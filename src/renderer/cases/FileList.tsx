import { List } from '../ui/List.tsx';
import { baseName } from '../ui/words.ts';

interface Props {
  paths: string[];
  current: string;
  /** The files with edits that are not yet in a patch. */
  edited?: string[];
  onSelect: (path: string) => void;
}

export function FileList({ paths, current, edited = [], onSelect }: Props) {
  function row(index: number) {
    const path = paths[index] ?? '';
    const folder = path.replace(/^scratch\//, 'app/').slice(0, -baseName(path).length - 1);
    return (
      <span className="file clipped" title={path}>
        {baseName(path)} {edited.includes(path) && <b>edited </b>}
        <span className="muted">{path.includes('/') && folder}</span>
      </span>
    );
  }
  return <List label="Files" keys={paths} current={current} rowHeight={26} row={row} onSelect={onSelect} />;
}
