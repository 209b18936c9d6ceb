import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';

/** The user's PATH, less what `npm run` and `npx` put on it: a copy must not find the lab's packages. */
export const userPath = (): string[] =>
  (process.env.PATH ?? '/usr/local/bin:/usr/bin:/bin')
    .split(delimiter)
    .filter((folder) => folder && !/node_modules[\\/]\.bin$|node-gyp-bin$/.test(folder));

/** How to reach a registry. None of these is meant for a secret, and `withoutLogin` drops any in a URL. */
const NETWORK_VARIABLES =
  /^((https?|no|all)_proxy|node_extra_ca_certs|ssl_cert_(file|dir)|(requests|curl)_ca_bundle|git_ssl_cainfo|pip_(index_url|extra_index_url|cert|find_links|trusted_host|default_timeout))$/i;
const NPM_SETTINGS = /^(registry|cafile|strict-ssl|proxy|https-proxy|noproxy|nodedir)$/;

const withoutLogin = (value: string) => value.replace(/(\w+:\/\/)[^/@\s]*@/g, '$1');

async function networkSettings(): Promise<[string, string][]> {
  const inherited = Object.entries(process.env).filter(([name]) => NETWORK_VARIABLES.test(name));
  const npm = Object.entries(await npmSettings())
    .filter(([name, value]) => NPM_SETTINGS.test(name) && value !== null && String(value) !== '')
    .map(([name, value]): [string, string] => [`npm_config_${name.replaceAll('-', '_')}`, String(value)]);
  return [...inherited, ...npm].map(([name, value]) => [name, withoutLogin(value ?? '')]);
}

/** The way to the registries for an install in a container, where this machine's paths mean nothing. */
export const registryEnvironment = async (): Promise<Record<string, string>> =>
  Object.fromEntries((await networkSettings()).filter(([, value]) => !isAbsolute(value)));

/** What a local install gets besides a copy's variables: the way to the registries, and a download cache. */
export async function installEnvironment(downloads: string): Promise<Record<string, string>> {
  return {
    ...Object.fromEntries(await networkSettings()),
    npm_config_cache: join(downloads, 'npm'),
    XDG_CACHE_HOME: join(downloads, 'cache'),
    XDG_DATA_HOME: join(downloads, 'data'),
    YARN_CACHE_FOLDER: join(downloads, 'yarn'),
    YARN_GLOBAL_FOLDER: join(downloads, 'yarn-global'),
    PIP_CACHE_DIR: join(downloads, 'pip'),
  };
}

async function npmSettings(): Promise<Record<string, string | boolean | null>> {
  try {
    const { stdout } = await promisify(execFile)('npm', ['config', 'list', '--json'], { cwd: homedir() });
    return JSON.parse(stdout) as Record<string, string | boolean | null>;
  } catch {
    return {};
  }
}
