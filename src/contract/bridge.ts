import type { CommandName } from './commands.ts';

/** `new folder` and `new file` ask where to put something of this `name`. */
export interface PathQuestion {
  title: string;
  kind: 'folder' | 'file' | 'new folder' | 'new file';
  name?: string;
}

/** What the preload script gives the screens, as `window.bugwalk`. A browser has none. */
export interface Bridge {
  /** Starts the lab unless it runs. The listeners replace any earlier ones. */
  connect(onMessage: (message: string) => void, onStopped: (reason: string) => void): void;
  /** Messages are birpc's, as JSON. Only the screens and the lab read them. */
  send(message: string): void;
  onCommand(listener: (name: CommandName) => void): void;
  choosePath(question: PathQuestion): Promise<string | null>;
  /** Where a dropped `File` lies. */
  pathOf(file: object): string;
  /** Shows a path in the file manager. It never opens or runs it. */
  reveal(path: string): void;
  /** Has the system tell of it, unless the window is in front. */
  notify(title: string, body: string): void;
  /** Gives the lab a key, or takes it back with null. False if the system has no key store, and it lasts until the app quits. */
  setKey(variable: string, key: string | null): Promise<boolean>;
}

/** The IPC channels between the preload script and Electron's main process. */
export const Channel = {
  connect: 'lab:connect',
  message: 'lab:message',
  stopped: 'lab:stopped',
  command: 'menu:command',
  choosePath: 'dialog:path',
  reveal: 'shell:reveal',
  notify: 'shell:notify',
  setKey: 'keys:set',
} as const;

/** What the main process and its lab tell each other. The screens' messages are strings, so they can forge neither. */
export type ToLab = { keys: [variable: string, key: string][] };
export type FromLab = { running: number };

/** Where `bugwalk serve` takes calls, relative to the page. */
export const CALLS_PATH = 'calls';
