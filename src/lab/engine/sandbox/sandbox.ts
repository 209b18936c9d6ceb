import type { Duplex } from 'node:stream';
import type { Environment } from '../../../contract/events.ts';
import type { HostFile } from '../../../contract/host.ts';
import { STANDARD_PORTS, type ServiceName, type ServicePorts } from '../../../contract/services.ts';

export type Files = Iterable<readonly [path: string, { bytes: Buffer; executable: boolean }]>;

export interface SpawnOptions {
  /** Relative to the sandbox's root. */
  cwd?: string;
  /** Added to the sandbox's own few variables. The lab's environment is never passed on. */
  env?: Record<string, string>;
  /** Folders under the root to put first on PATH. */
  path?: string[];
  /** Receives standard output, which is then left out of `output()`. */
  onStdout?: (chunk: Buffer) => void;
  /** The process is killed once it has printed more bytes than this, which sets `ExceededLimits.output`. */
  maxOutputBytes?: number;
}

/** The limits that a sandbox has exceeded. `disk` is checked on each call; the others stay set. */
export interface ExceededLimits {
  disk: boolean;
  output: boolean;
  /** Only a container has a limit on processes. */
  processes: boolean;
  /** The kernel killed one of its processes for lack of memory. Only a container can detect this. */
  memory: boolean;
  /** It wrote up to its disk limit, and its processes were killed. Only a container has this limit. */
  written: boolean;
}

export interface RunningProcess {
  /** The command's exit code. Processes that it started may keep running until `kill`. */
  readonly exit: Promise<number>;
  write(text: string): void;
  /** Standard input stays open until this is called, because some servers exit when it closes. */
  endInput(): void;
  /** The raw output so far. If it is very long, the middle is left out. */
  output(): Buffer;
  /** Kills the command and everything that it started, and waits until they are gone. */
  kill(): Promise<void>;
}

/** An isolated set of files and processes. Paths are relative to `root`. */
export interface Sandbox {
  /** The absolute path of its files, as its own processes see it. */
  readonly root: string;
  put(files: Files): Promise<void>;
  /** Returns undefined unless the path is a regular file of at most `limit` bytes. */
  get(path: string, limit: number): Promise<Buffer | undefined>;
  /** Runs a command with `sh -c`. */
  spawn(command: string, options?: SpawnOptions): RunningProcess;
  /** Connects to a port on the sandbox's loopback. */
  connect(port: number): Promise<Duplex>;
  exceededLimits(): Promise<ExceededLimits>;
  destroy(): Promise<void>;
}

export interface KeepOptions {
  omit?: string[];
  /** Receives each file's hash by path. It may throw to reject the layer, or return more paths to omit. */
  check?: (files: Map<string, string>) => string[] | undefined;
}

export interface ResetOptions {
  /** Does not look inside installed packages, which hold most of an app's files. Never for evidence. */
  skipPackages?: boolean;
}

/** A sandbox whose files can be saved as a layer, and restored. It has the folders `app`, `data` and `home`. */
export interface AppSandbox extends Sandbox {
  /** Saves its files as a layer, from which later sandboxes can be opened. */
  keep(layer: string, options?: KeepOptions): Promise<void>;
  /** Records the current files as the state that `reset` restores. */
  checkpoint(): Promise<void>;
  /** Kills its processes, and restores its files to the checkpoint. */
  reset(options?: ResetOptions): Promise<void>;
  /**
   * Kills its processes, and returns the hashes, by path, of the files untouched since the checkpoint or the last
   * reset.
   */
  untouched(): Promise<Map<string, string>>;
  /** Returns the folders of the installed packages in which a file was touched. `untouched` does not cover packages. */
  touchedPackages(): Promise<string[]>;
}

export interface AppOptions {
  /** Sandboxes of one family share an install, so a back end may reuse one's files for the next. */
  family: string;
  layer?: string;
  /** Gives network access. Only an install gets it. */
  network?: boolean;
  /** Another sandbox whose loopback this one shares. Nothing else is shared. */
  beside?: Sandbox;
  /** The ports leased for this sandbox, which it may connect to even when it shares the machine's loopback. */
  ports?: Ports;
}

/** The app's port when all copies can, or must, use the same one. */
export const DEFAULT_APP_PORT = 23_000;

export interface Ports {
  app: number;
  services: ServicePorts;
  release(): void;
}

/** Ports for a copy with its own loopback, where no port needs a lease. */
export const ownPorts = ({ app = DEFAULT_APP_PORT }: { app?: number }): Promise<Ports> =>
  Promise.resolve({ app, services: STANDARD_PORTS, release: () => undefined });

/** Makes sandboxes for one host. */
export interface Backend {
  readonly environment: Environment;
  /** Identifies everything besides the host that an install or a build depends on. Part of each cache key. */
  readonly fingerprint: string;
  readonly hasBrowser: boolean;
  /** How many copies its cores and memory can run at a time. */
  readonly capacity: number;
  /** Whether the layer exists. Also protects it from eviction until the job ends, even if it has yet to be made. */
  hasLayer(layer: string): Promise<boolean>;
  dropLayer(layer: string): Promise<void>;
  openApp(options: AppOptions): Promise<AppSandbox>;
  /** A sandbox with the lab's Playwright, or a service's programs. It shares only the loopback of `beside`. */
  openTool(tool: 'checks' | ServiceName, beside?: Sandbox): Promise<Sandbox>;
  /** Waits until this copy has the fixed ports to itself, and picks free ports for the rest. */
  holdPorts(fixed: { app?: number; others: number[] }, signal: AbortSignal): Promise<Ports>;
  /** Returns another back end to install with, if this one's sandboxes cannot reach a registry. */
  installer?(): Promise<{ backend: Backend; copyIn(from: string, layer: string): Promise<void> } | undefined>;
}

/** The assumed memory use of a copy and its test runner, unless the host file gives a limit. */
const DEFAULT_COPY_MEMORY_MB = 2048;

export const maxParallelCopies = (machine: { cores: number; memoryBytes: number }, file: HostFile): number =>
  Math.max(
    1,
    Math.min(
      machine.cores,
      Math.floor(machine.memoryBytes / 2 ** 20 / (file.limits?.memory_mb ?? DEFAULT_COPY_MEMORY_MB)),
    ),
  );
