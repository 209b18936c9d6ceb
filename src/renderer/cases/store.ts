import { create } from 'zustand';
import type { ProbeKind } from '../../contract/case.ts';
import type { CaseRow } from '../../contract/views.ts';
import { lab, messageOf } from '../lab/connection.ts';
import { poll } from '../lab/polled.ts';
import { usePlace } from '../shell/place.ts';

export type Meaning = 'bug' | 'fix' | ProbeKind;

interface Cases {
  /** Absent until the first answer. */
  rows?: CaseRow[];
  error?: string;
  /** The folders of several that are chosen together. */
  chosen: string[];
  /** Those that wait for their turn to be qualified. */
  queue: string[];
  /** By case, what an edit of its source is for. The bug, unless it says otherwise. */
  meanings: Record<string, Meaning>;
}

export const useCases = create<Cases>(() => ({ chosen: [], queue: [], meanings: {} }));

/** The cases whose source has been edited here, as the bug, since it was last captured. */
export const bugEdits = new Set<string>();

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
  poll(() => readCases().catch((error: unknown) => useCases.setState({ error: messageOf(error) })), 3000);
