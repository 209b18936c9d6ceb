import type { HostFile } from '../../../contract/host.ts';
import { SERVICES, STANDARD_PORTS, type ServiceName } from '../../../contract/services.ts';
import { DEFAULT_APP_PORT } from '../sandbox/sandbox.ts';
import { serviceVariables } from './services/services.ts';

type Variables = Record<string, string>;

const VARIABLE_REFERENCE = /\$\{(\w+)\}|\$(\w+)/g;

/** An install has the machine's network, where the standard ports are the user's own. This name never resolves. */
const UNREACHABLE_ADDRESS = { host: 'bugwalk.invalid', ports: STANDARD_PORTS };

export const appVariables = (port: number, root: string): Variables => ({
  PORT: String(port),
  BASE_URL: `http://127.0.0.1:${port}`,
  DATA_DIR: `${root}/data`,
});

/** Placeholder values for `env` to quote in a command that runs outside any copy. */
const placeholderVariables = (services?: ServiceName[]): Variables => ({
  PORT: String(DEFAULT_APP_PORT),
  BASE_URL: `http://${UNREACHABLE_ADDRESS.host}:${DEFAULT_APP_PORT}`,
  DATA_DIR: 'unused-data',
  ...serviceVariables(services, UNREACHABLE_ADDRESS),
});

/** What an install gets in place of the services, so that a hook which migrates finds none of the user's. */
export const unreachableServices = ({ services }: HostFile): Variables =>
  serviceVariables(services, UNREACHABLE_ADDRESS);

const quotedIn = (value: string) => [...value.matchAll(VARIABLE_REFERENCE)].map(([, a, b]) => a ?? b ?? '');

export const quotesLabVariable = ({ services }: HostFile, value: string): boolean =>
  quotedIn(value).some((name) => name in placeholderVariables(services));

/** Whether a build may write the app's address into what it makes. Every copy must then listen on the same port. */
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
  const placeholders = placeholderVariables(services);
  const known = { ...placeholders, ...quotable, ...given };
  const ofPostgres = serviceVariables(services.includes('postgres') ? ['postgres'] : [], UNREACHABLE_ADDRESS);
  const ofServices = serviceVariables([...SERVICES], UNREACHABLE_ADDRESS);

  function resolveValue(name: string, value: string): string {
    const own = value.replace(
      VARIABLE_REFERENCE,
      (whole, a?: string, b?: string) => known[a ?? b ?? ''] ?? whole,
    );
    const quotesLab = quotedIn(value).some((each) => each in placeholders);
    if (name in placeholders && quotesLab) return own;
    if (name in ofPostgres) return known[name] ?? own;
    return name in ofServices ? own : (given[name] ?? own);
  }
  const own = Object.entries(env).map(([name, value]): [string, string] => [name, resolveValue(name, value)]);
  return { ...given, ...Object.fromEntries(own) };
}
