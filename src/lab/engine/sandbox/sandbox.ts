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
  /** Takes standard output, which then stays out of `output()`. */
  onStdout?: (chunk: Buffer) => void;
  /** It is killed once it has printed more bytes than this, and `strain` says so. */
  mostOutput?: number;
}

/** What a sandbox has run out of. But for the disk, each stays true once it is. */
export interface ExceededLimits {
  disk: boolean;
  output: boolean;
  /** Only a container has a limit on processes. */
  processes: boolean;
  /** The kernel ended one of its processes for want of memory. Only a container can tell. */
  memory: boolean;
  /** It reached its limit on disk, and its processes were ended. Only a container has one. */
  written: boolean;
}

export interface RunningProcess {
  /** The command's exit code. What it started may live on until `kill`. */
  readonly exit: Promise<number>;
  write(text: string): void;
  /** Its input stays open until this is called: some servers end when theirs closes. */
  endInput(): void;
  /** What it has printed, byte for byte, less the middle of a flood. */
  output(): Buffer;
  /** Ends the command and all that it started, and waits until they are gone. */
  kill(): Promise<void>;
}

/** A place with files and processes of its own. Paths are relative to `root`. */
export interface Sandbox {
  /** The absolute path of its files, as its own processes see it. */
  readonly root: string;
  put(files: Files): Promise<void>;
  /** Nothing, unless the path is a regular file within the limit. */
  get(path: string, limit: number): Promise<Buffer | undefined>;
  /** Runs a command with `sh -c`. */
  spawn(command: string, options?: SpawnOptions): RunningProcess;
  /** Connects to a port on the sandbox's loopback. */
  connect(port: number): Promise<Duplex>;
  strain(): Promise<ExceededLimits>;
  destroy(): Promise<void>;
}

export interface KeepOptions {
  omit?: string[];
  /** Sees the hash of each file by its path. It throws to refuse the layer, or answers with more to omit. */
  check?: (files: Map<string, string>) => string[] | undefined;
}

/** A sandbox whose files can be kept as a layer, and put back. It has the folders `app`, `data` and `home`. */
export interface AppSandbox extends Sandbox {
  /** Keeps its files for later sandboxes to open from. */
  keep(layer: string, options?: KeepOptions): Promise<void>;
  /** Makes its present files the ones that `reset` returns to. */
  checkpoint(): Promise<void>;
  /** Ends its processes, and returns its files to the checkpoint. */
  reset(): Promise<void>;
  /** Ends its processes, and gives by path the hashes of the files untouched since the checkpoint or the last reset. */
  untouched(): Promise<Map<string, string>>;
  /** The folders of the installed packages, which `untouched` leaves out, in which something has been touched. */
  touchedPackages(): Promise<string[]>;
}

export interface AppOptions {
  /** Sandboxes of one family share an install, so a back end may reuse one's files for the next. */
  family: string;
  layer?: string;
  /** For the install alone. */
  network?: boolean;
  /** Shares this sandbox's loopback, and nothing else of it. */
  beside?: Sandbox;
  /** Those held for it, which it may reach even where it shares the machine's loopback. */
  ports?: Ports;
}

/** The app's port where all copies can, or must, have the same. */
export const USUAL_PORT = 23_000;

export interface Ports {
  app: number;
  services: ServicePorts;
  release(): void;
}

/** For copies that each have a loopback of their own, where no port needs holding. */
export const ownPorts = ({ app = USUAL_PORT }: { app?: number }): Promise<Ports> =>
  Promise.resolve({ app, services: STANDARD_PORTS, release: () => undefined });

/** Makes sandboxes for one host. */
export interface Backend {
  readonly environment: Environment;
  /** All besides the host that an install or a build depends on. Part of each cache key. */
  readonly fingerprint: string;
  readonly hasBrowser: boolean;
  /** How many copies its cores and memory can run at a time. */
  readonly capacity: number;
  /** From this call on, the layer is not evicted until the job ends, even one that is yet to be made. */
  hasLayer(layer: string): Promise<boolean>;
  dropLayer(layer: string): Promise<void>;
  openApp(options: AppOptions): Promise<AppSandbox>;
  /** A sandbox with the lab's Playwright, or a service's programs. It shares only the loopback of `beside`. */
  openTool(tool: 'checks' | ServiceName, beside?: Sandbox): Promise<Sandbox>;
  /** Waits until the fixed ports are one copy's alone, and picks free ones for the rest. */
  holdPorts(fixed: { app?: number; others: number[] }, signal: AbortSignal): Promise<Ports>;
  /** Another back end to install with, where this one's sandboxes cannot reach a registry. */
  installer?(): Promise<{ backend: Backend; copyIn(from: string, layer: string): Promise<void> } | undefined>;
}

/** What a copy with its runner is taken to need, unless the host file gives its limit. */
const COPY_MB = 2048;

export const capacityOf = (machine: { cores: number; memoryBytes: number }, file: HostFile): number =>
  Math.max(
    1,
    Math.min(machine.cores, Math.floor(machine.memoryBytes / 2 ** 20 / (file.limits?.memory_mb ?? COPY_MB))),
  );
