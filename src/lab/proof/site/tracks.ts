import type { Entry, Outcome, Phase } from '../../../contract/events.ts';

/** One phase of a copy. Times are in milliseconds from the job's start. */
export interface PhaseBar {
  phase: Phase;
  round?: number;
  from: number;
  to: number;
  /** False if it failed, or was cut off. */
  ok: boolean;
  /** How a round's checks ended. */
  outcomes: Outcome[];
}

export interface JobTracks {
  ms: number;
  tracks: { copy: string; bars: PhaseBar[] }[];
}

/** A track for each planned copy, in the plan's order. */
export function jobTracks(entries: Entry[], startedAt: number): JobTracks {
  const since = (at: number) => Math.max(0, at - startedAt);
  const ms = entries.reduce((latest, { at }) => Math.max(latest, since(at)), 1);
  const tracks = new Map<string, PhaseBar[]>();

  for (const entry of entries) {
    if (entry.type === 'plan') for (const { id } of entry.copies) tracks.set(id, []);
    const bars = 'copy' in entry ? tracks.get(entry.copy) : undefined;
    const latest = (phase: Phase) => bars?.findLast((bar) => bar.phase === phase);
    if (entry.type === 'phase_started') {
      const { phase, round, at } = entry;
      bars?.push({ phase, round, from: since(at), to: ms, ok: false, outcomes: [] });
    } else if (entry.type === 'phase_ended') {
      const bar = latest(entry.phase);
      if (bar) Object.assign(bar, { to: Math.max(bar.from, since(entry.at)), ok: entry.ok });
    } else if (entry.type === 'check_ran') {
      latest('round')?.outcomes.push(entry.outcome);
    }
  }
  return { ms, tracks: [...tracks].map(([copy, bars]) => ({ copy, bars })) };
}
