import { create } from 'zustand';
import type { CaseSummary } from '../../contract/calls.ts';
import { lab, messageOf } from '../lab/connection.ts';
import type { Tone } from '../ui/Notice.tsx';

/** The outcome of something that the user asked for. */
export interface Told {
  tone: Tone;
  text: string;
}

interface Cases {
  /** Null until the first answer. */
  cases: CaseSummary[] | null;
  /** Why the list could not be read the last time. */
  error: string | null;
  /** A case's folder. */
  selected: string | null;
}

export const useCases = create<Cases>(() => ({ cases: null, error: null, selected: null }));

export const selectCase = (dir: string): void => useCases.setState({ selected: dir });

let asked = 0;
let shown = 0;

/** Reads the list again. An answer that a later one has overtaken is dropped. */
export async function refreshCases(): Promise<void> {
  const turn = ++asked;
  const news = await lab.listCases().then(
    (cases) => ({ cases, error: null }),
    (error: unknown) => ({ error: messageOf(error) }),
  );
  if (turn < shown) return;
  shown = turn;
  useCases.setState(news);
}

const REFRESH_MS = 4000;

/** Keeps the list fresh while the page is in view, so that edits and the CLI's jobs show up. */
export function watchCases(): () => void {
  let watching = true;
  void (async () => {
    await refreshCases();
    while (watching) {
      await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
      if (watching && !document.hidden) await refreshCases();
    }
  })();
  return () => (watching = false);
}
