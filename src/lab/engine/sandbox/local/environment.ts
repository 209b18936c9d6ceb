import { execFile } from 'node:child_process';
import { existsSync, realpathSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { isModernYarn, type Versions } from '../../../core/index.ts';

type Variables = Record<string, string>;

/** The user's PATH, less what `npm run` and `npx` put on it: a copy must not find the lab's packages. */
export const userPath = (): string[] =>
  (process.env.PATH ?? '/usr/local/bin:/usr/bin:/bin')
    .split(delimiter)
    .filter((folder) => folder && !/node_modules[\\/]\.bin$|node-gyp-bin$/.test(folder));

/** How to reach a registry. None of these is meant for a secret, and `withoutLogin` drops any in a URL. */
const NETWORK_VARIABLES =
  /^((https?|no|all)_proxy|node_extra_ca_certs|ssl_cert_(file|dir)|(requests|curl)_ca_bundle|git_ssl_cainfo|pip_(index_url|extra_index_url|cert|find_links|trusted_host|default_timeout)|uv_(default_index|index|index_url|extra_index_url|insecure_host|http_timeout))$/i;
const NPM_SETTINGS = /^(registry|cafile|strict-ssl|proxy|https-proxy|noproxy)$/;
const PIP_SETTING =
  /^(global|install)\.(index-url|extra-index-url|cert|find-links|trusted-host|proxy)='(.*)'$/gm;
const PUBLIC_NPM = /^https:\/\/registry\.npmjs\.org\/?$/;
const PUBLIC_PYPI = /^https:\/\/pypi\.org\/simple\/?$/;

const withoutLogin = (value: string) => value.replace(/(\w+:\/\/)[^/@\s]*@/g, '$1');

const present = (variables: Record<string, string | undefined>): Variables =>
  Object.fromEntries(Object.entries(variables).flatMap(([name, value]) => (value ? [[name, value]] : [])));

/** The user's settings for npm and pip, also under the names by which the host's other package managers read them. */
async function networkSettings(versions: Versions, PATH: string): Promise<Variables> {
  const [npm, pip] = await Promise.all([npmSettings(), pipSettings(PATH)]);
  const inherited = Object.entries(process.env).filter(([name]) => NETWORK_VARIABLES.test(name));
  const own = { ...npm, ...pip, ...present(Object.fromEntries(inherited)) };
  const all = { ...forNodeManagers(own, versions), ...forPythonManagers(own, versions), ...own };
  return Object.fromEntries(Object.entries(all).map(([name, value]) => [name, withoutLogin(value)]));
}

function forNodeManagers(own: Variables, versions: Versions): Variables {
  const given = own.npm_config_registry;
  // An app's own settings name its registry, unless the user has a mirror.
  const mirror = given && !PUBLIC_NPM.test(given) && URL.canParse(given) ? new URL(given) : undefined;
  const registry = mirror?.href.replace(/\/$/, '');
  const isDirect = (own.no_proxy ?? own.NO_PROXY)?.includes(mirror?.hostname ?? 'registry.yarnpkg.com');
  return present({
    NODE_EXTRA_CA_CERTS: own.npm_config_cafile,
    // From version 11, pnpm no longer reads npm's variables.
    ...(versions.pnpm &&
      Object.fromEntries(
        Object.entries(own).flatMap(([name, value]) =>
          name.startsWith('npm_') ? [[`p${name}`, value]] : [],
        ),
      )),
    ...(versions.yarn && !isModernYarn(versions) && { YARN_REGISTRY: registry }),
    ...(isModernYarn(versions) && {
      YARN_NPM_REGISTRY_SERVER: registry,
      YARN_UNSAFE_HTTP_WHITELIST: mirror?.protocol === 'http:' ? mirror.hostname : undefined,
      YARN_ENABLE_STRICT_SSL: own.npm_config_strict_ssl,
      ...(!isDirect && {
        YARN_HTTP_PROXY: own.npm_config_proxy ?? own.http_proxy ?? own.HTTP_PROXY,
        YARN_HTTPS_PROXY: own.npm_config_https_proxy ?? own.https_proxy ?? own.HTTPS_PROXY,
      }),
    }),
  });
}

function forPythonManagers(own: Variables, { uv, poetry }: Versions): Variables {
  const mirror = PUBLIC_PYPI.test(own.PIP_INDEX_URL ?? '') ? undefined : own.PIP_INDEX_URL;
  return present({
    ...((uv ?? poetry) && { HTTPS_PROXY: own.PIP_PROXY }),
    ...(uv && {
      UV_DEFAULT_INDEX: own.UV_INDEX_URL ?? mirror,
      UV_EXTRA_INDEX_URL: own.PIP_EXTRA_INDEX_URL,
      UV_INSECURE_HOST: own.PIP_TRUSTED_HOST,
      SSL_CERT_FILE: own.PIP_CERT,
      UV_NO_SYNC: '0',
    }),
    ...(poetry && { POETRY_PYPI_MIRROR_URL: mirror, REQUESTS_CA_BUNDLE: own.PIP_CERT }),
  });
}

/** The way to the registries for an install in a container, where this machine's paths mean nothing. */
export async function registryEnvironment(versions: Versions = {}): Promise<Variables> {
  const settings = await networkSettings(versions, userPath().join(delimiter));
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => !isAbsolute(value)));
}

/** What a local install gets besides a copy's variables: the way to the registries, and a download cache. */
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
    // For a modern Yarn this names the folder that the app loads its packages from, which must lie in the app.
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
    // conda-forge's Node shares libuv and OpenSSL, so their headers lie beside its own and not among them.
    ...(prefix !== '/usr' && has('uv.h') && !has('node/uv.h') && { CPATH: join(prefix, 'include') }),
  };
}

/** What a program prints in the user's home, or nothing if it fails. */
const printed = (program: string, args: string[], env = process.env): Promise<string> =>
  promisify(execFile)(program, args, { cwd: homedir(), env }).then(
    ({ stdout }) => stdout,
    () => '',
  );

async function npmSettings(): Promise<Variables> {
  const json = await printed('npm', ['config', 'list', '--json']);
  const settings = (json.startsWith('{') ? JSON.parse(json) : {}) as Record<string, string | boolean | null>;
  const wanted = Object.entries(settings).filter(([name]) => NPM_SETTINGS.test(name));
  return present(
    Object.fromEntries(
      wanted.map(([name, value]) => [`npm_config_${name.replaceAll('-', '_')}`, String(value ?? '')]),
    ),
  );
}

/** What pip's files say. It lists `install` after `global`, so the former wins, as it does for pip. */
async function pipSettings(PATH: string): Promise<Variables> {
  const listed = await printed('python3', ['-m', 'pip', 'config', 'list'], { ...process.env, PATH });
  return present(
    Object.fromEntries(
      [...listed.matchAll(PIP_SETTING)].map(([, , name = '', value = '']) => [
        `PIP_${name.toUpperCase().replaceAll('-', '_')}`,
        value.replaceAll('\\n', ' ').trim(),
      ]),
    ),
  );
}
