import { create } from 'zustand';
import { commands, type CommandName } from '../../contract/commands.ts';
import { forgetCases, askForNewCase, openCase, qualifyCases, askToWriteSite } from '../cases/actions.ts';
import { exportChosenCases } from '../cases/exporting.ts';
import { chosenCases } from '../cases/store.ts';
import { fixCase } from '../evaluate/actions.ts';
import { askToScoreHarnesses } from '../harness/actions.ts';
import { askToAddHost } from '../hosts/actions.ts';
import { bridge } from '../lab/connection.ts';
import { askToOpenExport } from '../share/actions.ts';
import { isMac } from '../ui/words.ts';
import { go, usePlace } from './place.ts';
import { runAction, showToast } from './toasts.tsx';

export const usePalette = create(() => ({ isOpen: false }));

const onCases = (act: (dirs: string[]) => Promise<void>) => () =>
  usePlace.getState().screen === 'cases' && chosenCases().length
    ? act(chosenCases())
    : showToast('plain', 'Select a case first.');

const ACTIONS: Record<CommandName, () => unknown> = {
  newCase: () => askForNewCase(),
  openCase,
  addHost: askToAddHost,
  newRace: () => go({ screen: 'race', job: undefined }),
  newWalk: () => go({ screen: 'walk', job: undefined }),
  newEvaluation: () => go({ screen: 'evaluate', job: undefined }),
  newHunt: () => go({ screen: 'hunt', tab: 'New hunt' }),
  design: () => go({ screen: 'evidence', tab: 'Design' }),
  harvest: () => go({ screen: 'evidence', tab: 'Harvest' }),
  reproduce: () => go({ screen: 'evidence', tab: 'Reproduce' }),
  scoreHarnesses: askToScoreHarnesses,
  openExport: askToOpenExport,
  writeSite: () => askToWriteSite([]),
  quickRun: onCases((dirs) => qualifyCases(dirs, { quick: true })),
  qualify: onCases((dirs) => qualifyCases(dirs, { quick: false })),
  qualifyCold: onCases((dirs) => qualifyCases(dirs, { quick: false, cold: true })),
  exportCase: onCases(exportChosenCases),
  fixCase: onCases(fixCase),
  forgetCase: onCases(forgetCases),
  palette: () => usePalette.setState({ isOpen: true }),
  cases: () => go({ screen: 'cases' }),
  hosts: () => go({ screen: 'hosts' }),
  race: () => go({ screen: 'race' }),
  walk: () => go({ screen: 'walk' }),
  evidence: () => go({ screen: 'evidence' }),
  evaluate: () => go({ screen: 'evaluate' }),
  hunt: () => go({ screen: 'hunt' }),
  jobs: () => go({ screen: 'jobs' }),
  ledger: () => go({ screen: 'ledger' }),
  share: () => go({ screen: 'share' }),
  settings: () => go({ screen: 'settings' }),
};

export const runMenuCommand = (name: CommandName): void => runAction(() => Promise.resolve(ACTIONS[name]()));

const isDialogOpen = () => !!document.querySelector('dialog[open]');

/** Listens for the native menus' commands, and captures shortcuts before any editor sees them. */
export function listenForCommands(): void {
  bridge?.onCommand((name) => isDialogOpen() || runMenuCommand(name));
  addEventListener(
    'keydown',
    (event) => {
      if (!(isMac ? event.metaKey : event.ctrlKey) || event.altKey || event.repeat || isDialogOpen()) return;
      const pressed = `mod+${event.shiftKey && !/\d/.test(event.key) ? 'shift+' : ''}${event.key.toLowerCase()}`;
      const command = commands.find(({ keys }) => keys?.toLowerCase() === pressed);
      if (!command) return;
      event.preventDefault();
      event.stopPropagation();
      runMenuCommand(command.name);
    },
    { capture: true },
  );
}
