import { create } from 'zustand';
import type { CaseRow } from '../../contract/views.ts';
import { lab, failureText } from '../lab/connection.ts';
import { poll } from '../lab/polled.ts';
import { usePlace } from '../shell/place.ts';

interface Cases {
  /** Absent until the first answer. */
  rows?: CaseRow[];
  error?: string;
  /** The folders of several that are chosen together. */
  chosen: string[];
  /** Those that wait for their turn to be qualified. */
  queue: string[];
}

export const useCases = create<Cases>(() => ({ chosen: [], queue: [] }));

/** What a command acts on. */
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
