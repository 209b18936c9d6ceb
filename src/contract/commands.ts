/**
 * The commands in the native menus, the shortcuts and the command palette. `Mod` is Cmd on macOS, and Ctrl elsewhere.
 */
export const COMMANDS = {
  newCase: { menu: 'File', label: 'New case…', keys: 'Mod+N' },
  openCase: { menu: 'File', label: "Open a case's folder…", keys: 'Mod+O' },
  addHost: { menu: 'File', label: 'Add a host…' },
  newRace: { menu: 'File', label: 'New race' },
  newWalk: { menu: 'File', label: 'New walk' },
  newEvaluation: { menu: 'File', label: 'New evaluation' },
  newHunt: { menu: 'File', label: 'New hunt' },
  design: { menu: 'File', label: 'Design a bug from reports' },
  harvest: { menu: 'File', label: "Harvest a clone's fixes" },
  reproduce: { menu: 'File', label: 'Reproduce a reported bug' },
  scoreHarnesses: { menu: 'File', label: "Score a project's fuzz harnesses…" },
  openExport: { menu: 'File', label: "Open someone's export…", keys: 'Mod+I' },
  writeSite: { menu: 'File', label: 'Write a results site…' },
  quickRun: { menu: 'Case', label: 'Quick run', keys: 'Mod+Enter' },
  qualify: { menu: 'Case', label: 'Qualify', keys: 'Mod+Shift+Enter' },
  qualifyCold: { menu: 'Case', label: 'Qualify cold, one copy at a time' },
  exportCase: { menu: 'Case', label: 'Export…', keys: 'Mod+E' },
  fixCase: { menu: 'Case', label: 'Fix with a model…' },
  forgetCase: { menu: 'Case', label: 'Take off the list…' },
  palette: { menu: 'Go', label: 'Command palette', keys: 'Mod+K' },
  cases: { menu: 'Go', label: 'Cases', keys: 'Mod+1' },
  hosts: { menu: 'Go', label: 'Hosts', keys: 'Mod+2' },
  race: { menu: 'Go', label: 'Race', keys: 'Mod+3' },
  walk: { menu: 'Go', label: 'Walk', keys: 'Mod+7' },
  evidence: { menu: 'Go', label: 'Evidence', keys: 'Mod+8' },
  evaluate: { menu: 'Go', label: 'Evaluate', keys: 'Mod+9' },
  hunt: { menu: 'Go', label: 'Hunt', keys: 'Mod+U' },
  jobs: { menu: 'Go', label: 'Jobs', keys: 'Mod+4' },
  ledger: { menu: 'Go', label: 'Ledger', keys: 'Mod+5' },
  share: { menu: 'Go', label: 'Share', keys: 'Mod+6' },
  settings: { menu: 'Go', label: 'Settings', keys: 'Mod+,' },
} as const;

export type CommandName = keyof typeof COMMANDS;

export interface MenuCommand {
  name: CommandName;
  menu: string;
  label: string;
  keys?: string;
}

export const commands = Object.entries(COMMANDS).map(([name, command]): MenuCommand => ({
  name: name as CommandName,
  ...command,
}));
