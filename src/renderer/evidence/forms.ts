import { useState, type FormEvent } from 'react';
import { create } from 'zustand';
import type { SettingsView } from '../../contract/views.ts';
import { lab } from '../lab/connection.ts';
import { refresh, usePolled } from '../lab/polled.ts';
import { go } from '../shell/place.ts';
import { runAction } from '../shell/toasts.tsx';

/** Kept in memory only, because a pasted report may hold secrets. It reaches the disk only after it is redacted. */
export const useEvidenceForm = create(() => ({
  host: '',
  budget: '1',
  topic: '',
  designer: '',
  designReport: '',
  search: true,
  report: '',
  reader: '',
}));

export type EvidenceForm = ReturnType<typeof useEvidenceForm.getState>;

/** Returns the form's values, with defaults in place of a host or model that no longer exists. */
export function useChoices() {
  const typed = useEvidenceForm();
  const { data, error } = usePolled('evidence', () => Promise.all([lab.listHosts(), lab.readSettings()]));
  const [all = [], settings] = data ?? [];
  const hosts = all.map(({ name }) => name);
  const models = settings?.models.map(({ name }) => name) ?? [];
  const chosen = {
    ...typed,
    host: hosts.includes(typed.host) ? typed.host : (hosts[0] ?? ''),
    designer: models.includes(typed.designer) ? typed.designer : (models[0] ?? ''),
    reader: models.includes(typed.reader) ? typed.reader : '',
  };
  return { chosen, hosts, models, settings, error };
}

export const toOptions = (names: string[]): [string, string][] => names.map((name) => [name, name]);

export const missingKeyVariable = (settings: SettingsView | undefined, model: string): string | undefined =>
  settings?.models.find(({ name, keyMissing }) => name === model && keyMissing)?.keyVariable ?? undefined;

/** Starts a job and shows it. Further clicks are ignored while it is starting. */
export function useStart(): [isStarting: boolean, (start: () => Promise<string>, event?: FormEvent) => void] {
  const [isStarting, setStarting] = useState(false);
  return [
    isStarting,
    (start, event) => {
      event?.preventDefault();
      if (isStarting) return;
      setStarting(true);
      runAction(async () => {
        go({ screen: 'evidence', job: await start().finally(() => setStarting(false)) });
        refresh();
      });
    },
  ];
}
