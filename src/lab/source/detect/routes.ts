import { posix } from 'node:path';
import { compareText, type Tree } from '../../core/index.ts';
import { readSetupEvidence } from './evidence/evidence.ts';
import {
  appCodePaths,
  captures,
  fileText,
  pathsIn,
  testPaths,
  textMatching,
  textOfAll,
  unique,
  withoutComments,
} from './files.ts';

const MAX_DATA_PATHS = 20;
const HEALTH =
  /\/_*(health\w*|health-check|ready|readyz|readiness|livez?|liveness|ping|heartbeat|status|up)\/?$|\/health\//;
/** Routes that have side effects, stream or are static, and so show nothing about the data. */
const NO_DATA =
  /(^|[/_-])(log-?out|sign-?out|log-?in|sign-?in|o?auth|callback|reset|delete|remove|clear|seed|shutdown|crash|stream|sse|ws|metrics|version|uptime|static|assets)([/_-]|$)|\.(?!json$|csv$)\w+$/i;
/** Paths that are usually public, even if `/` needs a login. */
const PUBLIC_PATHS = ['/login', '/signin', '/favicon.ico'];
const DECLARED = [
  /(?:\.get|\.route|\.all|\bget)\(\s*['"`](\/[^'"`\s]*)['"`](?![^)\n]*methods\s*=\s*.(?![^)\n]*GET))/g,
  /@\w+\.get\(\s*['"]()['"]/g,
  /(?:url|path|pathname)\s*[=!]==?\s*['"](\/[^'"\s]*)['"]/g,
  /['"`]GET['"`]?,?\s+(?:(?:url|path):\s*)?['"`]?(\/[^'"`\s]*)['"`]/g,
  /\bcase ['"](\/[^'"\s]*)['"]/g,
];
const REQUESTED = [
  /\b(?:get|goto|fetch)\(\s*(?:\w+\s*\+\s*)?f?['"`](?:\$?\{[\w.()]+\}|http:\/\/(?:localhost|127\.0\.0\.1):[\w${}]+)?(\/[^'"`\s?]*)[^'"`\s]*['"`]\s*\)/g,
  /\bGET[`|\s]+(\/[^\s`'"?|),]*)/g,
];

/** Parameterless GET routes that may show the app's data, the likeliest first. */
export const dataPathsOf = (tree: Tree): string[] =>
  findGetRoutes(tree)
    .filter((path) => path !== '/' && !HEALTH.test(path) && !NO_DATA.test(path))
    .slice(0, MAX_DATA_PATHS);

/** Paths that may answer 2xx once the app is up, the best first. */
export function readyPathsOf(tree: Tree, dir: string, dataPaths: string[]): string[] {
  const own = dir === '.' ? tree : new Map([...tree].filter(([path]) => path.startsWith(`${dir}/`)));
  const health = findGetRoutes(own).filter((path) => HEALTH.test(path));
  const rank = (path: string) => (/ready|health/.test(path) ? 0 : 1);
  return unique([
    ...readSetupEvidence(tree).healthPaths,
    ...health.sort((a, b) => rank(a) - rank(b)).slice(0, 4),
    '/',
    ...dataPaths.slice(0, 5),
    ...PUBLIC_PATHS,
  ]);
}

/** Parameterless GET routes, the likeliest first. */
export function findGetRoutes(tree: Tree): string[] {
  const code = new Map(appCodePaths(tree, '.').map((path) => [path, withoutComments(fileText(tree, path))]));
  const mounts = [...code].flatMap(([path, text]) => mountsIn(path, text));
  const readme = textMatching(tree, '.', /^readme(\.\w+)?$/i);
  const callers = [textOfAll(tree, '.', testPaths(tree, '.')), readme, ...code.values()].join('\n');
  const weighed: [number, string[]][] = [
    [
      4,
      [...code].flatMap(([path, text]) =>
        declaredIn(path, text).map((route) => mounted(mountPrefix(path, mounts), route)),
      ),
    ],
    [4, jsonCollectionRoutes(tree)],
    [1, REQUESTED.flatMap((pattern) => captures(callers, pattern))],
    [1, captures(readme, /(?:localhost|127\.0\.0\.1):\d+(\/[^\s`'"?)>\]]*)/g)],
  ];
  const scores = new Map<string, number>();
  for (const [weight, paths] of weighed) {
    for (const path of unique(paths).filter(isParameterless)) {
      scores.set(path, (scores.get(path) ?? (path.startsWith('/api/') ? 1.5 : 0)) + weight);
    }
  }
  return [...scores]
    .sort(
      ([a, first], [b, second]) =>
        second - first || a.split('/').length - b.split('/').length || compareText(a, b),
    )
    .map(([path]) => path);
}

const isParameterless = (path: string): boolean =>
  /^\/[\w./~-]*$/.test(path) && !/\/[/.]|.\/\d+(\/|$)/.test(path);

function declaredIn(path: string, text: string): string[] {
  const byName =
    /(?:^|\/)(?:app|routes)(\/.*)\/(?:route|\+server)\.[jt]s$/.exec(/\bGET\b/.test(text) ? path : '') ??
    /(?:^|\/)(?:pages|server)(\/api\/[^.]*?)(?:\/index)?(?:\.get)?\.[jt]s$/.exec(path);
  if (byName?.[1]) return [byName[1].replace(/\/\([^/]*\)/g, '')];
  if (path.endsWith('urls.py')) {
    return captures(text, /\bpath\(\s*['"]([^'"]*)['"],(?!\s*(?:include|admin))/g).map(
      (route) => `/${route}`,
    );
  }
  const controller = /@Controller\(\s*(?:['"]([^'"]*)['"])?/.exec(text);
  if (controller) {
    return [...text.matchAll(/@Get\(\s*(?:['"]([^'"]*)['"])?/g)].map((match) =>
      posix.join('/', controller[1] ?? '', match[1] ?? ''),
    );
  }
  const prefix = /(?:Router|Blueprint)\([^)]*prefix\s*[=:]\s*['"](\/[^'"]*)/.exec(text)?.[1] ?? '';
  return DECLARED.flatMap((pattern) => captures(text, pattern)).map((route) => prefix + route);
}

interface Mount {
  /** The file that mounts the router. */
  by: string;
  /** The end of the mounted file's path, without its extension. */
  module: string;
  prefix: string;
}

function mountsIn(by: string, text: string): Mount[] {
  const inNode = [
    ...text.matchAll(
      /\.(?:use|route)\(\s*['"](\/[\w/-]*)['"],\s*(?:\w+,\s*)*(?:require\(['"]([^'"]+)|(\w+))/g,
    ),
  ].flatMap(([, prefix = '', inline, name]) => {
    const imported = new RegExp(`\\b${name}\\b[^'"\\n]*(?:from |require\\()['"](\\.[^'"]+)`);
    const from = inline ?? imported.exec(text)?.[1];
    return from ? [{ by, prefix, module: modulePath(posix.join(posix.dirname(by), from)) }] : [];
  });
  const inPython = [
    ...[...text.matchAll(/(?:include_router|register_blueprint)\((\w+)[^)]*prefix\s*=\s*['"]([^'"]*)/g)].map(
      ([, module = '', prefix = '']) => ({ by, prefix, module: module.replace(/_(router|bp)$/, '') }),
    ),
    ...[...text.matchAll(/path\(\s*['"]([^'"]*)['"],\s*include\(['"]([\w.]+)/g)].map(
      ([, prefix = '', module = '']) => ({
        by,
        prefix: `/${prefix}`,
        module: module.replaceAll('.', '/'),
      }),
    ),
  ];
  return [...inNode, ...inPython];
}

const mounted = (prefix: string, route: string): string =>
  prefix && route === '/' ? prefix : prefix + route;

const modulePath = (path: string): string => path.replace(/\.([cm]?[jt]s|py)$/, '').replace(/\/index$/, '');

function mountPrefix(path: string, mounts: Mount[]): string {
  const mount = mounts.find(({ module }) => `/${modulePath(path)}`.endsWith(`/${module}`));
  if (!mount) return '';
  return (
    mountPrefix(
      mount.by,
      mounts.filter((other) => other !== mount),
    ) + mount.prefix.replace(/\/$/, '')
  );
}

/** A JSON file that is used as a database is often served with one route for each key. */
function jsonCollectionRoutes(tree: Tree): string[] {
  return pathsIn(tree, '.')
    .filter((path) => /(^|\/)(db|data|database|seed)\.json$/.test(path))
    .flatMap((path) => {
      try {
        const entries = Object.entries(JSON.parse(fileText(tree, path)) as object);
        return entries
          .filter(([key, value]) => /^[a-z]/i.test(key) && typeof value === 'object')
          .map(([key]) => `/${key}`);
      } catch {
        return [];
      }
    });
}
