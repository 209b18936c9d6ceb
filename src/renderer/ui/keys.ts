import type { KeyboardEvent } from 'react';

const STEPS: Record<string, (at: number, columns: number, count: number) => number> = {
  ArrowLeft: (at, columns) => (at % columns === 0 ? at : at - 1),
  ArrowRight: (at, columns) => ((at + 1) % columns === 0 ? at : at + 1),
  ArrowUp: (at, columns) => at - columns,
  ArrowDown: (at, columns) => at + columns,
  Home: () => 0,
  End: (_at, _columns, count) => count - 1,
};

/**
 * Moves the focus with the arrow keys, Home and End among the elements with this role, laid out in `columns` columns.
 */
export const arrowKeys = (role: string, columns: number) => (event: KeyboardEvent<HTMLElement>) => {
  const items = [...event.currentTarget.querySelectorAll<HTMLElement>(`[role="${role}"]`)];
  const at = items.indexOf(event.target as HTMLElement);
  const step = STEPS[event.key];
  if (!step || at < 0) return;
  event.preventDefault();
  items[step(at, columns, items.length)]?.focus();
};
