import { useEffect, useRef, useState, type KeyboardEvent } from 'react';
import { commands } from '../../contract/commands.ts';
import { showCase } from '../cases/actions.ts';
import { useCases } from '../cases/store.ts';
import { keysText, matches } from '../ui/words.ts';
import { runMenuCommand, usePalette } from './commands.ts';
import { runAction } from './toasts.tsx';

const MAX_RESULTS = 12;

export function Palette() {
  const dialog = useRef<HTMLDialogElement>(null);
  const [query, setQuery] = useState('');
  const [at, setAt] = useState(0);
  const rows = useCases((state) => state.rows) ?? [];
  useEffect(() => void dialog.current?.showModal(), []);

  const found = [
    ...commands
      .filter(({ name }) => name !== 'palette')
      .map(({ name, menu, label, keys }) => ({
        label: menu === 'Go' ? `Go to ${label}` : label,
        note: keysText(keys),
        act: () => runMenuCommand(name),
      })),
    ...rows.map(({ dir, title, host }) => ({
      label: title,
      note: host,
      act: () => runAction(() => showCase(dir)),
    })),
  ]
    .filter(({ label }) => matches(label, query))
    .slice(0, MAX_RESULTS);

  function choose(index: number) {
    dialog.current?.close();
    found[index]?.act();
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && found.length) setAt((at + step + found.length) % found.length);
    else if (event.key === 'Enter') choose(at);
    else return;
    event.preventDefault();
  }

  return (
    <dialog
      ref={dialog}
      className="palette"
      aria-label="Command palette"
      onClose={() => usePalette.setState({ isOpen: false })}
    >
      <input
        role="combobox"
        aria-label="Command or case"
        aria-expanded="true"
        aria-controls="found"
        aria-activedescendant={found[at] && `found-${at}`}
        placeholder="Type a command, or a case's title"
        value={query}
        onChange={(event) => (setQuery(event.target.value), setAt(0))}
        onKeyDown={onKeyDown}
      />
      <div id="found" role="listbox" aria-label="Matches">
        {found.map(({ label, note }, index) => (
          <div
            key={index}
            id={`found-${index}`}
            role="option"
            aria-selected={index === at}
            onClick={() => choose(index)}
          >
            <span className="clipped">{label}</span>
            <span className="muted">{note}</span>
          </div>
        ))}
      </div>
      {!found.length && <p>Nothing matches.</p>}
    </dialog>
  );
}
