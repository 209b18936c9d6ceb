import './shell.css';
import { useEffect, type DragEvent, type FunctionComponent } from 'react';
import { COMMANDS } from '../../contract/commands.ts';
import { CasesScreen } from '../cases/CasesScreen.tsx';
import { watchCases } from '../cases/store.ts';
import { EvaluateScreen } from '../evaluate/EvaluateScreen.tsx';
import { EvidenceScreen } from '../evidence/EvidenceScreen.tsx';
import { HostsScreen } from '../hosts/HostsScreen.tsx';
import { HuntScreen } from '../hunt/HuntScreen.tsx';
import { JobsScreen } from '../jobs/JobsScreen.tsx';
import { useJobs, watchJobs } from '../jobs/store.ts';
import { bridge } from '../lab/connection.ts';
import { saveAll } from '../lab/useText.ts';
import { LedgerScreen } from '../ledger/LedgerScreen.tsx';
import { RaceScreen } from '../race/RaceScreen.tsx';
import { SettingsScreen } from '../settings/SettingsScreen.tsx';
import { showExport } from '../share/actions.ts';
import { ShareScreen } from '../share/ShareScreen.tsx';
import { Boundary } from '../ui/Boundary.tsx';
import { Icon, type IconName } from '../ui/Icon.tsx';
import logo from '../ui/logo.svg';
import { keysText } from '../ui/words.ts';
import { WalkScreen } from '../walk/WalkScreen.tsx';
import { Questions } from './ask.tsx';
import { runMenuCommand, usePalette } from './commands.ts';
import { refreshDiagnoses } from './machine.tsx';
import { Palette } from './Palette.tsx';
import { go, usePlace, type ScreenName } from './place.ts';
import { runAction, showToast, Toasts } from './toasts.tsx';

const SCREENS: Record<ScreenName, [IconName, FunctionComponent]> = {
  cases: ['grid', CasesScreen],
  hosts: ['box', HostsScreen],
  race: ['flag', RaceScreen],
  walk: ['funnel', WalkScreen],
  evidence: ['page', EvidenceScreen],
  evaluate: ['target', EvaluateScreen],
  hunt: ['bug', HuntScreen],
  jobs: ['tracks', JobsScreen],
  ledger: ['bars', LedgerScreen],
  share: ['share', ShareScreen],
  settings: ['sliders', SettingsScreen],
};

function Rail({ current }: { current: ScreenName }) {
  const running = useJobs(({ jobs }) => jobs?.filter(({ status }) => status === 'running').length ?? 0);
  return (
    <nav className="rail" aria-label="Screens">
      <img src={logo} alt="Bugwalk" />
      {(Object.keys(SCREENS) as ScreenName[]).map((screen) => (
        <a
          key={screen}
          href={`#${screen}`}
          aria-current={screen === current ? 'page' : undefined}
          title={keysText(COMMANDS[screen].keys)}
          onClick={(event) => (event.preventDefault(), go({ screen }))}
        >
          <Icon name={SCREENS[screen][0]} />
          {COMMANDS[screen].label}
          {screen === 'jobs' && running > 0 && <b aria-hidden="true">{running}</b>}
        </a>
      ))}
      <button
        className="bare"
        title={keysText(COMMANDS.palette.keys)}
        onClick={() => runMenuCommand('palette')}
      >
        <Icon name="search" />
        Find
      </button>
    </nav>
  );
}

function onDrop(event: DragEvent) {
  const [file] = event.dataTransfer.files;
  if (!file) return;
  event.preventDefault();
  if (bridge) return showExport(bridge.pathOf(file));
  showToast('plain', 'A browser does not say where a dropped folder lies. Choose Share, and type its path.');
}

export function Shell() {
  const screen = usePlace((state) => state.screen);
  const isPaletteOpen = usePalette(({ isOpen }) => isOpen);
  const selection = usePlace((state) => state[state.screen]);
  useEffect(() => {
    const stops = [watchCases(), watchJobs()];
    runAction(() => Promise.all([saveAll(), refreshDiagnoses()]));
    return () => stops.forEach((stop) => stop());
  }, []);
  const [, Current] = SCREENS[screen];

  return (
    <div
      className="shell"
      onDragOver={(event) => event.dataTransfer.types.includes('Files') && event.preventDefault()}
      onDrop={onDrop}
    >
      <Rail current={screen} />
      <Boundary what="This screen" resetKey={selection}>
        <Current />
      </Boundary>
      <Toasts />
      <Boundary what="A dialog">
        <Questions />
        {isPaletteOpen && <Palette />}
      </Boundary>
    </div>
  );
}
