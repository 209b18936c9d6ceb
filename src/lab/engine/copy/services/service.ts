import type { HostFile } from '../../../../contract/host.ts';
import type { ServiceName, ServicePorts } from '../../../../contract/services.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';

/** Where an app is told to find its services. */
export interface ServiceAddress {
  host: string;
  ports: ServicePorts;
}

export type ServiceSettings = Pick<HostFile, 'services' | 'databases' | 'database_users'>;

/** What the code that starts a set of services must provide. */
export interface ServiceOwner {
  settings: ServiceSettings;
  /** Returns a sandbox that has the service's programs, on the app's loopback. */
  open(name: ServiceName): Promise<Sandbox>;
  signal: AbortSignal;
}

/** What a service is set up with, in its own sandbox. */
export interface ServiceContext {
  settings: ServiceSettings;
  sandbox: Sandbox;
  ports: ServicePorts;
  /** 127.0.0.1, and ::1 if the sandbox has it. */
  loopback: string[];
  /** Runs a command to its end and returns its output, or throws. */
  shell: (command: string) => Promise<string>;
}

/** One kind of server. It keeps all of its state in the folder `state`, which is what a reset puts back. */
export interface Service {
  variables(address: ServiceAddress): Record<string, string>;
  /** Prepares `state`, and returns the command that runs the server in the foreground. */
  setUp(context: ServiceContext): Promise<string>;
  /** What the server prints once it serves. */
  ready: RegExp;
  /** For a server that needs a request before it is first `ready`: sent once it has printed `after`. */
  bootstrap?: { after: RegExp; send(context: ServiceContext): Promise<void> };
  /** The signals for a clean shutdown, and for an immediate one. By default TERM and KILL. */
  signals?: { orderly: string; abrupt: string };
}

/** The database that every server has. The lab's variables name it. */
export const DATABASE = 'app';

export const databaseNames = ({ databases = [] }: ServiceSettings): string[] => [
  ...new Set([DATABASE, ...databases]),
];
