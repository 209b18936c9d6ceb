// What an install depends on. An edit to anything else leaves the kept install as it is.
import { posix } from 'node:path';
import { filterTree, keyOf, treeId } from '../../core/index.ts';
import { HOST_FILE, scopeOf, scriptsRunByInstall, type Host } from '../../source/index.ts';
import { appPackages } from './manifests.ts';
import { quotesLabVariable } from './variables.ts';

/** Read by package managers, compilers, and the install scripts of well-known packages. */
const TOOL_VARIABLE =
  /^(npm|pnpm|yarn|node|corepack|pip|uv|poetry|python|prisma|cypress|puppeteer|playwright|sharp|mongoms|husky|git|ssl|ld|c|cxx|cpp)(_|$|flags$)|_proxy$|^(cc|ci|path)$/i;
const APP_FILE =
  /(^|\/)(src|app|lib|public|static|templates|views)\/.*\.(json|svg|png|jpe?g|ico|ejs|pug|hbs|njk|sql)$|\.([cm]?[jt]sx?|vue|svelte|astro|py|html?|s?css)$/;
const TOOL_FILE = /(^|\/)(\.|scripts\/|tools\/|patches\/)|\.config\.|install|prepare|\.prisma$/;
/** Where an app names the variables that it reads itself. */
const SETTINGS_FILE = /(^|\/|\.)env\b[^/]*$|compose[^/]*\.ya?ml$|^\.github\//;

/** Part of each key. Change it when a layer gets a new check, so that no older layer is used unchecked. */
const KEY_VERSION = 'install with its inputs';

/** Every file that some host file could call source. */
export const widestScope = scopeOf({ source: ['.'] });

const isAppFile = (path: string) =>
  widestScope.isSource(path) && APP_FILE.test(path) && !TOOL_FILE.test(path);

/**
 * `general` holds for an install that copies and compiles nothing of the app's, whatever `source` and `tests` say.
 * Any other install was checked against `source` and `tests`, and is kept under `specific`.
 */
export function installKeys(host: Host, fingerprint: string): { general: string; specific: string } {
  const scripts = installScripts(host);
  const isRun = (path: string) => scripts.includes(posix.basename(path));
  const keyWithout = (isLeftOut: (path: string) => boolean) => {
    const inputs = filterTree(
      host.tree,
      (path) => (!isLeftOut(path) || isRun(path)) && !/\.md$/i.test(path) && path !== HOST_FILE,
    );
    return keyOf(KEY_VERSION, fingerprint, host.file.install, installVariables(host), treeId(inputs));
  };
  return {
    general: keyOf(
      'general',
      keyWithout((path) => isAppFile(path) || widestScope.isTest(path)),
    ),
    specific: keyWithout((path) => host.scope.isSource(path) || host.scope.isTest(path)),
  };
}

const HOOK = /"(pre|post)?(install|prepare)":\s*"(\\.|[^"\\])*"/g;

/** The names of the script files that the install command and the packages' install hooks run. */
function installScripts({ file, tree }: Host): string[] {
  const hooks = appPackages(tree).flatMap(({ scripts }) => scriptsRunByInstall(scripts));
  return [file.install, ...hooks].join(' ').match(/[\w.-]{1,100}\.([cm]?[jt]s|py)\b/g) ?? [];
}

/** The `env` entries that an install may read. A name that the app never mentions may be for a package's install. */
function installVariables({ file, tree }: Host): [string, string][] {
  const variables = Object.entries(file.env ?? {});
  if (!variables.length) return [];
  const [byApp, byInstall] = [new Set<string>(), new Set(file.install?.match(/\w+/g))];
  for (const [path, { bytes }] of tree) {
    const isAppsFile = isAppFile(path) || widestScope.isTest(path) || SETTINGS_FILE.test(path);
    const mayBeRun = /(^|\/)(package\.json|setup\.py|\.npmrc|\.yarnrc.*)$|install|prepare/.test(path);
    const text = isAppsFile || mayBeRun ? bytes.toString('latin1') : '';
    // Of package.json, the install runs only these scripts.
    const read = path.endsWith('package.json') ? text.match(HOOK)?.join() : text;
    for (const [name] of variables) if (read?.includes(name)) (isAppsFile ? byApp : byInstall).add(name);
  }
  const isReadOnlyByApp = ([name, value]: [string, string]) =>
    !byInstall.has(name) && !TOOL_VARIABLE.test(name) && (byApp.has(name) || quotesLabVariable(file, value));
  return variables.filter((variable) => !isReadOnlyByApp(variable));
}
