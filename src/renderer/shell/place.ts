import { create } from 'zustand';
import type { Spec } from '../../contract/race.ts';

export const CASE_TABS = [
  'Qualification',
  'Overview',
  'Patches',
  'Checks',
  'History',
  'Edit',
  'Certificate',
] as const;

export const EVIDENCE_TABS = ['Design', 'Harvest', 'Reproduce'] as const;

export const HUNT_TABS = ['New hunt', 'Findings', 'Report'] as const;

/** What each screen has selected. It is kept while another screen shows. */
interface Selections {
  cases: { dir?: string; tab?: (typeof CASE_TABS)[number] };
  hosts: { host?: string };
  /** With no job, the form for a new race. `designed` is a spec that has just been accepted. */
  race: { job?: string; designed?: Spec };
  /** With no job, the form for a new walk. `again` has the settings of a stopped one. */
  walk: { job?: string; again?: { host: string; count?: string; seed?: string; out?: string } };
  /** With no job, the tab's form. */
  evidence: { job?: string; tab?: (typeof EVIDENCE_TABS)[number] };
  /** With no job, the form for a new evaluation. */
  evaluate: { job?: string };
  /** With no job, the tab. `hunt` is the one that the report is of. */
  hunt: { job?: string; tab?: (typeof HUNT_TABS)[number]; finding?: string; hunt?: string };
  jobs: { job?: string; copy?: string; check?: string };
  ledger: object;
  share: { path?: string; openedAt?: number };
  settings: object;
}

export type ScreenName = keyof Selections;
export type ScreenAddress = { [Each in ScreenName]: { screen: Each } & Selections[Each] }[ScreenName];

export const usePlace = create<{ screen: ScreenName } & Selections>(() => ({
  screen: 'cases',
  cases: {},
  hosts: {},
  race: {},
  walk: {},
  evidence: {},
  evaluate: {},
  hunt: {},
  jobs: {},
  ledger: {},
  share: {},
  settings: {},
}));

/** With nothing but a screen, that shows what it showed last. */
export function go({ screen, ...selection }: ScreenAddress): void {
  usePlace.setState({ screen, ...(Object.keys(selection).length > 0 && { [screen]: selection }) });
}
