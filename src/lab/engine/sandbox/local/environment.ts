import { execFile } from 'node:child_process';
import { existsSync, realpathSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { isModernYarn, type Versions } from '../../../core/index.ts';

type Variables = Record<string, string>;

/**
 * The user's PATH without the folders that `npm run` and `npx` add, because a copy must not find the lab's packages.
 */
export const userPath = (): string[] =>
  (process.env.PATH ?? '/usr/local/bin:/usr/bin:/bin')
    .split(delimiter)
    .filter((folder) => folder && !/node_modules[\\/]\.bin$|node-gyp-bin$/.test(folder));

/**
 * The variables that say how to reach a registry. None is meant to hold a secret, and `withoutLogin` removes
 * credentials from URLs.
 */
const NETWORK_VARIABLES =
  /^((https?|no|all)_proxy|node_extra_ca_certs|ssl_cert_(file|dir)|(requests|curl)_ca_bundle|git_ssl_cainfo|pip_(index_url|extra_index_url|cert|find_links|trusted_host|default_timeout)|uv_(default_index|index|index_url|extra_index_url|insecure_host|http_timeout))$/i;
const NPM_SETTINGS = /^(registry|cafile|strict-ssl|proxy|https-proxy|noproxy)$/;
const PIP_SETTING =
  /^(global|install)\.(index-url|extra-index-url|cert|find-links|trusted-host|proxy)='(.*)'$/gm;
const PUBLIC_NPM = /^https:\/\/registry\.npmjs\.org\/?$/;
const PUBLIC_PYPI = /^https:\/\/pypi\.org\/simple\/?$/;

const withoutLogin = (value: string) => value.replace(/(\w+:\/\/)[^/@\s]*@/g, '$1');

const withoutEmpty = (variables: Record<string, string | undefined>): Variables =>
  Object.fromEntries(Object.entries(variables).flatMap(([name, value]) => (value ? [[name, value]] : [])));

/**
 * Returns the user's network settings for npm and pip, repeated under the names that the host's other package managers
 * read.
 */
async function networkSettings(versions: Versions, PATH: string): Promise<Variables> {
  const [npm, pip] = await Promise.all([npmSettings(), pipSettings(PATH)]);
  const inherited = Object.entries(process.env).filter(([name]) => NETWORK_VARIABLES.test(name));
  const settings = { ...npm, ...pip, ...withoutEmpty(Object.fromEntries(inherited)) };
  const all = {
    ...forNodeManagers(settings, versions),
    ...forPythonManagers(settings, versions),
    ...settings,
  };
  return Object.fromEntries(Object.entries(all).map(([name, value]) => [name, withoutLogin(value)]));
}

function forNodeManagers(settings: Variables, versions: Versions): Variables {
  const given = settings.npm_config_registry;
  // The app's own settings choose the registry, unless the user has a mirror.
  const mirror = given && !PUBLIC_NPM.test(given) && URL.canParse(given) ? new URL(given) : undefined;
  const registry = mirror?.href.replace(/\/$/, '');
  const isDirect = (settings.no_proxy ?? settings.NO_PROXY)?.includes(
    mirror?.hostname ?? 'registry.yarnpkg.com',
  );
  return withoutEmpty({
    NODE_EXTRA_CA_CERTS: settings.npm_config_cafile,
    // From version 11, pnpm no longer reads npm's variables.
    ...(versions.pnpm &&
      Object.fromEntries(
        Object.entries(settings).flatMap(([name, value]) =>
          name.startsWith('npm_') ? [[`p${name}`, value]] : [],
        ),
      )),
    ...(versions.yarn && !isModernYarn(versions) && { YARN_REGISTRY: registry }),
    ...(isModernYarn(versions) && {
      YARN_NPM_REGISTRY_SERVER: registry,
      YARN_UNSAFE_HTTP_WHITELIST: mirror?.protocol === 'http:' ? mirror.hostname : undefined,
      YARN_ENABLE_STRICT_SSL: settings.npm_config_strict_ssl,
      ...(!isDirect && {
        YARN_HTTP_PROXY: settings.npm_config_proxy ?? settings.http_proxy ?? settings.HTTP_PROXY,
        YARN_HTTPS_PROXY: settings.npm_config_https_proxy ?? settings.https_proxy ?? settings.HTTPS_PROXY,
      }),
    }),
  });
}

function forPythonManagers(settings: Variables, { uv, poetry }: Versions): Variables {
  const mirror = PUBLIC_PYPI.test(settings.PIP_INDEX_URL ?? '') ? undefined : settings.PIP_INDEX_URL;
  return withoutEmpty({
    ...((uv ?? poetry) && { HTTPS_PROXY: settings.PIP_PROXY }),
    ...(uv && {
      UV_DEFAULT_INDEX: settings.UV_INDEX_URL ?? mirror,
      UV_EXTRA_INDEX_URL: settings.PIP_EXTRA_INDEX_URL,
      UV_INSECURE_HOST: settings.PIP_TRUSTED_HOST,
      SSL_CERT_FILE: settings.PIP_CERT,
      UV_NO_SYNC: '0',
    }),
    ...(poetry && { POETRY_PYPI_MIRROR_URL: mirror, REQUESTS_CA_BUNDLE: settings.PIP_CERT }),
  });
}

/** The registry settings for an install in a container. Values that are paths on this machine are left out. */
export async function registryEnvironment(versions: Versions = {}): Promise<Variables> {
  const settings = await networkSettings(versions, userPath().join(delimiter));
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => !isAbsolute(value)));
}

/** The extra variables for a local install: registry settings and the download cache. */
export async function installEnvironment(
  downloads: string,
  versions: Versions = {},
  { PATH = userPath().join(delimiter), scratch }: { PATH?: string; scratch?: string } = {},
): Promise<Variables> {
  return {
    ...(await networkSettings(versions, PATH)),
    ...addonHeaders(PATH, scratch),
    npm_config_cache: join(downloads, 'npm'),
    XDG_CACHE_HOME: join(downloads, 'cache'),
    XDG_DATA_HOME: join(downloads, 'data'),
    // Modern Yarn loads the app's packages from this folder, so it must stay inside the app.
    ...(!isModernYarn(versions) && { YARN_CACHE_FOLDER: join(downloads, 'yarn') }),
    YARN_GLOBAL_FOLDER: join(downloads, 'yarn-global'),
    PIP_CACHE_DIR: join(downloads, 'pip'),
    POETRY_CACHE_DIR: join(downloads, 'poetry'),
  };
}

/** Points node-gyp at the headers of the Node on a PATH. Otherwise it downloads them, and may not reach them. */
function addonHeaders(PATH: string, scratch?: string): Variables {
  const node = which.sync('node', { path: PATH, nothrow: true });
  const prefix = node && dirname(dirname(realpathSync(node)));
  const has = (header: string) => !!prefix && existsSync(join(prefix, 'include', header));
  if (!prefix || !has('node/node.h')) return {};
  // The Makefile that node-gyp writes breaks on a space in this path, as the workspace has on macOS.
  const nodeDir = scratch && /\s/.test(prefix) ? join(scratch, 'node') : prefix;
  if (nodeDir !== prefix) symlinkSync(prefix, nodeDir);
  return {
    // node-gyp reads the second name from version 11 on, and npm means to stop passing the first.
    npm_config_nodedir: nodeDir,
    npm_package_config_node_gyp_nodedir: nodeDir,
    // conda-forge's Node links to shared libuv and OpenSSL, whose headers are in `include` and not in `include/node`.
    ...(prefix !== '/usr' && has('uv.h') && !has('node/uv.h') && { CPATH: join(prefix, 'include') }),
  };
}

/** Runs a program in the user's home folder. Returns its output, or an empty string if it fails. */
const stdoutOrEmpty = (program: string, args: string[], env = process.env): Promise<string> =>
  promisify(execFile)(program, args, { cwd: homedir(), env }).then(
    ({ stdout }) => stdout,
    () => '',
  );

async function npmSettings(): Promise<Variables> {
  const json = await stdoutOrEmpty('npm', ['config', 'list', '--json']);
  const config = (json.startsWith('{') ? JSON.parse(json) : {}) as Record<string, string | boolean | null>;
  const wanted = Object.entries(config).filter(([name]) => NPM_SETTINGS.test(name));
  return withoutEmpty(
    Object.fromEntries(
      wanted.map(([name, value]) => [`npm_config_${name.replaceAll('-', '_')}`, String(value ?? '')]),
    ),
  );
}

/** Reads pip's configuration. `install` settings are listed after `global` ones, so they win, as they do in pip. */
async function pipSettings(PATH: string): Promise<Variables> {
  const listed = await stdoutOrEmpty('python3', ['-m', 'pip', 'config', 'list'], { ...process.env, PATH });
  return withoutEmpty(
    Object.fromEntries(
      [...listed.matchAll(PIP_SETTING)].map(([, , name = '', value = '']) => [
        `PIP_${name.toUpperCase().replaceAll('-', '_')}`,
        value.replaceAll('\\n', ' ').trim(),
      ]),
    ),
  );
}
