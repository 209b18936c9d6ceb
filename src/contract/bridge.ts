import type { CommandName } from './commands.ts';

/** A request for a file dialog. `new folder` and `new file` ask where to create an item called `name`. */
export interface PathQuestion {
  title: string;
  kind: 'folder' | 'file' | 'new folder' | 'new file';
  name?: string;
}

/** The API that the preload script gives the screens as `window.bugwalk`. It is absent in a browser. */
export interface Bridge {
  /** Starts the lab if it is not running. The listeners replace any earlier ones. */
  connect(onMessage: (message: string) => void, onStopped: (reason: string) => void): void;
  /** Sends a birpc message, as JSON. The main process only relays these. */
  send(message: string): void;
  onCommand(listener: (name: CommandName) => void): void;
  choosePath(question: PathQuestion): Promise<string | null>;
  /** Returns the path of a dropped `File`. */
  pathOf(file: object): string;
  /** Shows a path in the file manager. It never opens or runs it. */
  reveal(path: string): void;
  /** Shows a system notification, unless the window has the focus. */
  notify(title: string, body: string): void;
  /**
   * Sets an API key, or removes it with null. Returns false if the system has no key store: the key then lasts only
   * until the app quits.
   */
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

/**
 * Messages between the main process and the lab. They are objects, so the screens, which can send only strings, cannot
 * forge them.
 */
export type ToLab = { keys: [variable: string, key: string][] };
export type FromLab = { running: number };

/** The path at which `bugwalk serve` accepts calls, relative to the page. */
export const CALLS_PATH = 'calls';
