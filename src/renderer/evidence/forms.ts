import { useState, type FormEvent } from 'react';
import { create } from 'zustand';
import type { SettingsView } from '../../contract/views.ts';
import { lab } from '../lab/connection.ts';
import { refresh, usePolled } from '../lab/polled.ts';
import { go } from '../shell/place.ts';
import { runAction } from '../shell/toasts.tsx';

/** Kept in the window only: a pasted report may hold secrets, and reaches the disk once it is redacted. */
export const useTyped = create(() => ({
  host: '',
  budget: '1',
  topic: '',
  designer: '',
  designReport: '',
  search: true,
  report: '',
  reader: '',
}));

export type Typed = ReturnType<typeof useTyped.getState>;

/** What was typed, with a host and models that are really there. */
export function useChoices() {
  const typed = useTyped();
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

export const optionsOf = (names: string[]): [string, string][] => names.map((name) => [name, name]);

export const lackedKey = (settings: SettingsView | undefined, model: string): string | undefined =>
  settings?.models.find(({ name, keyMissing }) => name === model && keyMissing)?.keyVariable ?? undefined;

/** Starts a job once at a time, and shows it. */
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
