import { create } from 'zustand';
import type { CaseRow } from '../../contract/views.ts';
import { lab, failureText } from '../lab/connection.ts';
import { poll } from '../lab/polled.ts';
import { usePlace } from '../shell/place.ts';

interface Cases {
  /** Absent until first loaded. */
  rows?: CaseRow[];
  error?: string;
  /** The folders of the selected cases, when several are selected. */
  chosen: string[];
  /** The cases that are waiting to be qualified. */
  queue: string[];
}

export const useCases = create<Cases>(() => ({ chosen: [], queue: [] }));

/** Returns the cases that a menu command applies to. */
export function chosenCases(): string[] {
  const { chosen } = useCases.getState();
  const { dir } = usePlace.getState().cases;
  return chosen.length > 1 ? chosen : dir ? [dir] : [];
}

const ORIGINS = ['own', 'imported', 'catalog'];

export async function readCases(): Promise<void> {
  const rows = (await lab.listCases()).sort((a, b) => ORIGINS.indexOf(a.origin) - ORIGINS.indexOf(b.origin));
  const before = useCases.getState();
  if (before.error || JSON.stringify(rows) !== JSON.stringify(before.rows))
    useCases.setState({ rows, error: undefined });
}

export const watchCases = (): (() => void) =>
  poll(() => readCases().catch((error: unknown) => useCases.setState({ error: failureText(error) })), 3000);
