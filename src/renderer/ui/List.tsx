import { useVirtualizer } from '@tanstack/react-virtual';
import { useEffect, useId, useRef, type KeyboardEvent, type MouseEvent, type ReactNode } from 'react';
import { Icon } from './Icon.tsx';
import type { Look } from './words.ts';

interface Props {
  label: string;
  keys: string[];
  current: string | undefined;
  rowHeight?: number;
  row: (index: number) => ReactNode;
  onSelect: (key: string) => void;
  /** On a click, and on Enter. */
  onOpen?: (key: string) => void;
  /** Enables multiple selection with Shift, Ctrl or Cmd, and Ctrl+A. */
  several?: { chosen: string[]; onChoose: (keys: string[]) => void };
  /** Called with the range of rows that are rendered. */
  onRange?: (first: number, last: number) => void;
}

/** A list box that draws only the rows in view. */
export function List({
  label,
  keys,
  current,
  rowHeight = 64,
  row,
  onSelect,
  onOpen,
  several,
  onRange,
}: Props) {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const at = current === undefined ? -1 : keys.indexOf(current);
  const anchor = useRef(current);
  const rows = useVirtualizer({
    count: keys.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 4,
  });
  const drawn = rows.getVirtualItems();
  const [first = 0, last = 0] = [drawn[0]?.index, drawn.at(-1)?.index];
  useEffect(() => void onRange?.(first, last), [first, last, onRange]);
  useEffect(() => void (at >= 0 && rows.scrollToIndex(at)), [current, at < 0]);

  function pick(index: number, event: KeyboardEvent | MouseEvent) {
    const key = keys[Math.max(0, Math.min(keys.length - 1, index))];
    if (key === undefined) return;
    const from = keys.indexOf((several?.chosen.length ? anchor.current : current) ?? key);
    if (several && event.shiftKey && from >= 0) {
      anchor.current = keys[from];
      several.onChoose(keys.slice(Math.min(from, keys.indexOf(key)), Math.max(from, keys.indexOf(key)) + 1));
    } else if (several && (event.ctrlKey || event.metaKey) && event.type === 'click') {
      const chosen = several.chosen.length || current === undefined ? several.chosen : [current];
      several.onChoose(chosen.includes(key) ? chosen.filter((each) => each !== key) : [...chosen, key]);
    } else several?.onChoose([]);
    onSelect(key);
    if (event.type === 'click') onOpen?.(key);
  }

  function onKeyDown(event: KeyboardEvent) {
    const to = {
      ArrowDown: at + 1,
      ArrowUp: at - 1,
      PageDown: at + 10,
      PageUp: at - 10,
      Home: 0,
      End: Infinity,
      Escape: at,
    }[event.key];
    if (to !== undefined) pick(to, event);
    else if (event.key === 'Enter' && current !== undefined) onOpen?.(current);
    else if (several && event.key === 'a' && (event.ctrlKey || event.metaKey)) several.onChoose(keys);
    else return;
    event.preventDefault();
  }

  const selected = new Set(several?.chosen.length ? several.chosen : [current]);
  return (
    <div
      ref={scroller}
      className="list"
      role="listbox"
      aria-label={label}
      aria-multiselectable={several && true}
      aria-activedescendant={at >= first && at <= last ? `${id}-${at}` : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: rows.getTotalSize() }}>
        {drawn.map(({ index, start }) => (
          <div
            key={keys[index]}
            id={`${id}-${index}`}
            role="option"
            aria-selected={selected.has(keys[index])}
            aria-setsize={keys.length}
            aria-posinset={index + 1}
            className={index === at ? 'current' : undefined}
            style={{ top: start, height: rowHeight }}
            onClick={(event) => pick(index, event)}
          >
            {row(index)}
          </div>
        ))}
      </div>
    </div>
  );
}

/** The usual row: an icon, a title, and a line that begins with the look's word. */
export function ListRow({
  look,
  title,
  about,
}: {
  look: Look;
  title: string;
  about: (string | false | null)[];
}) {
  return (
    <div className={`row ${look.tone}`} title={title}>
      <Icon name={look.icon} />
      <span className="title">{title}</span>
      <span className="about clipped">{[look.word, ...about].filter(Boolean).join(' · ')}</span>
    </div>
  );
}
