import { posix } from 'node:path';
import { someOf } from '../../core/index.ts';
import type { EnvFile } from './evidence/env-files.ts';
import { readSetupEvidence } from './evidence/evidence.ts';
import type { Variables } from './evidence/types.ts';
import { exists, joinPath } from './files.ts';
import type { Project } from './packages.ts';
import { serviceValue } from './service-env.ts';
import type { DetectedServices } from './services.ts';
import { standInFor, variableNames } from './variables.ts';

/** Variables that the lab sets, and those that would change how the install or the shell works. */
const RESERVED =
  /^(PORT|DATA_DIR|BASE_URL|REPORT_FILE|CI|PATH|HOME|TMPDIR|NODE_ENV|NODE_OPTIONS|PYTHONPATH|FLASK_DEBUG|PG[A-Z]+|(LD|DYLD|npm_config)_\w+)$/i;
const SECRET = /SECRET|SALT$|(SESSION|SIGNING|ENCRYPTION|JWT|APP)_KEY/;
/** Secrets that the app signs with, as opposed to those that another service gave it. */
const OWN_SECRET =
  /^((APP|JWT|SESSION|COOKIE|TOKEN|AUTH|NEXTAUTH|BETTER_AUTH|CSRF|DJANGO|FLASK|(JWT_)?(ACCESS|REFRESH)(_TOKEN)?)_)?SECRET(_KEY)?$|^JWT_(PRIVATE_)?KEY$/;
const PLACEHOLDER = /^$|^<.*>$|^\[.*\]$|^(your|change|replace|xxx|todo|put[ _-]|insert[ _-])/i;
const EXTERNAL_ADDRESS =
  /:\/\/(?!([^/@]*@)?(localhost|127\.0\.0\.1)([:/,]|$))|^[\w-]+(\.[\w-]+)*\.(com|net|org|io|dev|cloud)(:\d+)?$/;
/** A server on the user's machine, which a copy must not touch. */
const USERS_SERVICE = /^(postgres|mysql|mariadb|mongodb|redis|amqp|smtp)[\w+]*:\/\//;
const SQLITE_FILE = /^(file:|sqlite[\w+]*:(?:\/\/\/)?|)((?!:memory)[^:?]+\.(?:db|sqlite3?))(\?.*)?$/;
const SYSTEM_FOLDER = /^(~|\/(app|var|data|tmp|home|usr|opt|srv|mnt|root|Users))(\/|$)/;
const FOLDER_NAME = /(DIR|DIRECTORY|FOLDER|FILE|STORE|STORAGE|(UPLOADS?|DATA|DB|LOG|STORAGE)_PATH)$/;
const URL_PATH_NAME = /UR[LI]|REDIRECT|ROUTE|PREFIX|ENDPOINT|(BASE|API|PUBLIC|COOKIE|CALLBACK|LOGIN)_PATH/;
/** Variables that the browser's code reads, and which are therefore fixed at build time. */
const PUBLIC = /^(VITE|REACT_APP|NEXT_PUBLIC|NUXT_PUBLIC|PUBLIC|VUE_APP)_/;

/** By package: the variables that turn off its telemetry or its downloads. */
const OFFLINE_VARIABLES: Record<string, Variables> = {
  next: { NEXT_TELEMETRY_DISABLED: '1' },
  prisma: { CHECKPOINT_DISABLE: '1' },
  nuxt: { NUXT_TELEMETRY_DISABLED: '1' },
  astro: { ASTRO_TELEMETRY_DISABLED: '1' },
  turbo: { TURBO_TELEMETRY_DISABLED: '1' },
  cypress: { CYPRESS_INSTALL_BINARY: '0' },
};

export interface EnvContext {
  project: Project;
  /** The folder that the app starts in. */
  dir: string;
  files: EnvFile[];
  services: DetectedServices;
  dependencies: string[];
  /** The app's own code. */
  code: string;
}

export interface Env {
  values: Variables;
  /** Variables of the examples that got no value. */
  leftOut: string[];
  /** Switches with an example's value, for which the code has a default of its own. */
  optional: string[];
}

/** The host's `env`: the examples' values where they are harmless, and the copy's own services. */
export function detectEnv(context: EnvContext): Env {
  const { project, files, services, dependencies, code } = context;
  const examples = files.filter(({ kind }) => kind === 'example');
  const loaded = files.filter(({ kind }) => kind === 'loaded').map(({ values }) => values);
  const sources = [...examples.map(({ values }) => values), ...readSetupEvidence(project.tree).env];
  const given = (name: string, from: Variables[]) => from.flatMap((values) => values[name] ?? []);
  const isLoaded = (name: string) => given(name, loaded).some(Boolean);
  const env = new Map<string, string>();
  const leftOut: string[] = [];

  for (const name of new Set(sources.flatMap((values) => Object.keys(values)))) {
    if (RESERVED.test(name) || isLoaded(name)) continue;
    const values = given(name, sources).map((example) => harmlessValue(context, name, example));
    const value = values.find((each) => each !== undefined);
    if (value === undefined) leftOut.push(name);
    else env.set(name, value);
  }
  // The app loads these files itself, so `env` only has to replace values that point outside the copy.
  for (const [name, example] of loaded.flatMap((values) => Object.entries(values))) {
    const value = serviceValue(services, name, example) ?? pathInCopy(context, name, example);
    if (value !== undefined && value !== example && !RESERVED.test(name)) env.set(name, value);
  }
  for (const name of variableNames(project.tree)) {
    if (env.has(name) || isLoaded(name) || RESERVED.test(name)) continue;
    const value =
      OWN_SECRET.test(name) && !hasDefault(code, name) ? standInFor(name) : serviceValue(services, name);
    if (value) env.set(name, value);
  }

  const offline = dependencies.flatMap((name) => Object.entries(OFFLINE_VARIABLES[name] ?? {}));
  const learned = Object.entries(project.adjustments.env ?? {}).map(([name, value]): [string, string] => [
    name,
    serviceValue(services, name, '') ?? value,
  ]);
  const values = withoutSelfReferences(Object.fromEntries([...env, ...offline, ...learned]));
  const unset = leftOut.filter((name) => !env.has(name) && !(name in values));
  if (env.size > 0 && examples.length > 0)
    project.notes.push(`env has the example values from ${someOf(examples.map(({ path }) => path))}.`);
  if (unset.length > 0)
    project.notes.push(
      `env leaves out ${unset.join(', ')}: the example is blank, or points outside the copy.`,
    );
  const optional = [...env]
    .filter(([name, value]) => /^(true|false|yes|no|on|off|[01])$/i.test(value) && hasDefault(code, name))
    .map(([name]) => name);
  return { values, leftOut: unset, optional };
}

/** Filters the variables that the evidence gives one command to those that are harmless and not already in `env`. */
export function extraVariables(context: EnvContext, env: Variables, given: Variables): Variables {
  const harmless = Object.entries(given).flatMap(([name, example]): [string, string][] => {
    if (name === 'NODE_ENV' && example === 'test') return [[name, example]];
    const value = RESERVED.test(name) ? undefined : harmlessValue(context, name, example);
    return value === undefined || value === env[name] ? [] : [[name, value]];
  });
  return withoutSelfReferences(Object.fromEntries(harmless));
}

const withoutSelfReferences = (env: Variables): Variables =>
  Object.fromEntries(Object.entries(env).filter(([name, value]) => value !== `$${name}`));

/** Whether the code falls back on a value of its own, which its tests may rely on. */
const hasDefault = (code: string, name: string): boolean =>
  new RegExp(
    `\\b${name}\\b(['"]?[\\])]?\\s*(\\|\\||\\?\\?|or\\b)|['"]\\s*,\\s*(default|['"]\\w)|(: \\w+)? = ['"]\\w|.*\\bdefault\\b)`,
  ).test(code);

function harmlessValue(context: EnvContext, name: string, written: string): string | undefined {
  // Compose's `${NAME:-fallback}`.
  const example = written.replace(/\$\{\w+:?-([^}]*)\}/g, '$1');
  const own = serviceValue(context.services, name, example) ?? pathInCopy(context, name, example);
  if (own !== undefined) return own;
  const isUnknown = PLACEHOLDER.test(example) || /\$[{(\w]/.test(example);
  if (SECRET.test(name) && isUnknown) return standInFor(name);
  // The account that an app makes for itself at its first start.
  if (/(ADMIN|USER|SEED)\w*_PASSWORD$/.test(name) && isUnknown && example) return standInFor(name);
  if (example === '0.0.0.0') return '127.0.0.1';
  if (name.endsWith('ALLOWED_HOSTS')) return example.startsWith('[') ? '["*"]' : '*';
  if (isUnknown || EXTERNAL_ADDRESS.test(example) || USERS_SERVICE.test(example) || name === 'DATABASE_URL')
    return undefined;
  const port = context.files.map(({ values }) => values.PORT).find((each) => /^\d+$/.test(each ?? ''));
  return port && !PUBLIC.test(name)
    ? example.replace(new RegExp(`http://(localhost|127\\.0\\.0\\.1):${port}\\b`, 'g'), '$BASE_URL')
    : example;
}

/** Maps a SQLite file or a data folder to a path that exists in the copy and is reset with it. */
function pathInCopy({ project, dir }: EnvContext, name: string, example: string): string | undefined {
  const [, scheme, path, query = ''] = SQLITE_FILE.exec(example) ?? [];
  const isOutside = FOLDER_NAME.test(name) ? /^[/~]/.test(example) : SYSTEM_FOLDER.test(example);
  if (!path)
    return isOutside && !URL_PATH_NAME.test(name) ? `$DATA_DIR/${posix.basename(example)}` : undefined;
  const folder = posix.dirname(path);
  const isInCopy = folder === '.' || (!/^[/~]/.test(path) && exists(project.tree, joinPath(dir, folder)));
  return isInCopy ? example : `${scheme}$DATA_DIR/${posix.basename(path)}${query}`;
}
