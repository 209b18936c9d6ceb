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

/** Each screen's selection, which is kept while another screen is shown. */
interface Selections {
  cases: { dir?: string; tab?: (typeof CASE_TABS)[number] };
  hosts: { host?: string };
  /** With no job, shows the form for a new race. `designed` is a spec that has just been accepted. */
  race: { job?: string; designed?: Spec };
  /** With no job, shows the form for a new walk. `again` holds the settings of a stopped walk. */
  walk: { job?: string; again?: { host: string; count?: string; seed?: string; out?: string } };
  /** With no job, shows the tab's form. */
  evidence: { job?: string; tab?: (typeof EVIDENCE_TABS)[number] };
  /** With no job, shows the form for a new evaluation. */
  evaluate: { job?: string };
  /** With no job, shows the tab. `hunt` is the hunt that the report covers. */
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

/** Navigates to a screen. If no selection is given, the screen keeps its previous one. */
export function go({ screen, ...selection }: ScreenAddress): void {
  usePlace.setState({ screen, ...(Object.keys(selection).length > 0 && { [screen]: selection }) });
}
