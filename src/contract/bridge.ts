/** What the preload script gives the screens, as `window.bugwalk`. A browser has none. */
export interface Bridge {
  /** Starts the lab unless it runs. The listeners replace any earlier ones. */
  connect(onMessage: (message: string) => void, onStopped: (reason: string) => void): void;
  /** Messages are birpc's, as JSON. Only the screens and the lab read them. */
  send(message: string): void;
  /** Asks where an export should go. Gives a folder of that name inside the chosen one, or null. */
  chooseExportFolder(name: string): Promise<string | null>;
}

/** The IPC channels between the preload script and Electron's main process. */
export const Channel = {
  connect: 'lab:connect',
  message: 'lab:message',
  stopped: 'lab:stopped',
  chooseExportFolder: 'dialog:export-folder',
} as const;

/** Where `bugwalk serve` takes calls, relative to the page. */
export const CALLS_PATH = 'calls';
