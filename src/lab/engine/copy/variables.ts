import type { HostFile } from '../../../contract/host.ts';
import { SERVICES, STANDARD_PORTS, type ServiceName } from '../../../contract/services.ts';
import { DEFAULT_APP_PORT } from '../sandbox/sandbox.ts';
import { serviceVariables } from './services/services.ts';

type Variables = Record<string, string>;

const QUOTE = /\$\{(\w+)\}|\$(\w+)/g;

/** An install has the machine's network, where the standard ports are the user's own. This name never resolves. */
const NOWHERE = { host: 'bugwalk.invalid', ports: STANDARD_PORTS };

export const appVariables = (port: number, root: string): Variables => ({
  PORT: String(port),
  BASE_URL: `http://127.0.0.1:${port}`,
  DATA_DIR: `${root}/data`,
});

/** What `env` may quote in a command that has no copy around it. */
const inertVariables = (services?: ServiceName[]): Variables => ({
  PORT: String(DEFAULT_APP_PORT),
  BASE_URL: `http://${NOWHERE.host}:${DEFAULT_APP_PORT}`,
  DATA_DIR: 'unused-data',
  ...serviceVariables(services, NOWHERE),
});

/** What an install gets in place of the services, so that a hook which migrates finds none of the user's. */
export const unreachableServices = ({ services }: HostFile): Variables => serviceVariables(services, NOWHERE);

const quotedIn = (value: string) => [...value.matchAll(QUOTE)].map(([, a, b]) => a ?? b ?? '');

export const quotesLabVariable = ({ services }: HostFile, value: string): boolean =>
  quotedIn(value).some((name) => name in inertVariables(services));

/** Whether a build may write the app's address into what it makes. Every copy must then have that port. */
export const buildsInPort = ({ build, env = {} }: HostFile): boolean =>
  !!build &&
  Object.entries(env).some(
    ([name, value]) => name !== 'PORT' && quotedIn(value).some((each) => /^(PORT|BASE_URL)$/.test(each)),
  );

/**
 * The host's `env` together with the lab's variables. `given` are set and may be quoted; `quotable` may only be
 * quoted. Where `env` names one of the lab's, the lab's value holds, unless that of `env` quotes the lab's or the
 * variable belongs to a service other than PostgreSQL.
 */
export function mergeVariables(
  { env = {}, services = [] }: HostFile,
  given: Variables,
  quotable: Variables = {},
): Variables {
  const inert = inertVariables(services);
  const known = { ...inert, ...quotable, ...given };
  const ofPostgres = serviceVariables(services.includes('postgres') ? ['postgres'] : [], NOWHERE);
  const ofServices = serviceVariables([...SERVICES], NOWHERE);

  function valueOf(name: string, value: string): string {
    const own = value.replace(QUOTE, (whole, a?: string, b?: string) => known[a ?? b ?? ''] ?? whole);
    const quotesLab = quotedIn(value).some((each) => each in inert);
    if (name in inert && quotesLab) return own;
    if (name in ofPostgres) return known[name] ?? own;
    return name in ofServices ? own : (given[name] ?? own);
  }
  const own = Object.entries(env).map(([name, value]): [string, string] => [name, valueOf(name, value)]);
  return { ...given, ...Object.fromEntries(own) };
}
