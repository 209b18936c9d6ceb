import type { Assumptions, FindingsLocation } from '../../contract/findings.ts';
import { Method } from '../../contract/hunt.ts';

export const EMPTY_HUNT = {
  host: '',
  /** Each host's folder of findings, if it is not the workspace's. */
  folders: {} as Record<string, string>,
  repos: {} as Record<string, string>,
  fixedLabel: '',
  minutes: '10',
  seed: '1',
  methods: [...Method.options],
  traffic: [] as string[],
  properties: [] as string[],
  weeks: '4',
  assumptions: {} as Partial<Record<keyof Assumptions, string>>,
};
export type HuntDraft = typeof EMPTY_HUNT;

/** The props that every tab of the Hunt screen gets. */
export interface HuntTabProps {
  draft: HuntDraft;
  change: (update: Partial<HuntDraft>) => void;
  location: FindingsLocation;
}
