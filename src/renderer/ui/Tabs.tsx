import type { ReactNode } from 'react';
import { Boundary } from './Boundary.tsx';
import { arrowKeys } from './keys.ts';

interface Props<Name> {
  names: readonly Name[];
  current: Name;
  onSelect: (name: Name) => void;
  /** The current tab's panel. */
  children: ReactNode;
}

export function Tabs<Name extends string>({ names, current, onSelect, children }: Props<Name>) {
  return (
    <>
      <div role="tablist" onKeyDown={arrowKeys('tab', names.length)}>
        {names.map((name) => (
          <div
            key={name}
            role="tab"
            aria-selected={name === current}
            tabIndex={name === current ? 0 : -1}
            onFocus={() => onSelect(name)}
          >
            {name}
          </div>
        ))}
      </div>
      <div role="tabpanel" className="pane" aria-label={current}>
        <Boundary what="This tab" resetKey={current}>
          {children}
        </Boundary>
      </div>
    </>
  );
}
