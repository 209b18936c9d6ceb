import { parseEnv } from 'node:util';
import { at, textOf, unique } from './files.ts';
import type { Project } from './packages.ts';

const EXAMPLES = [
  '.env.example',
  '.env.sample',
  '.env.template',
  '.env.dist',
  '.env.local.example',
  'env.example',
  'example.env',
];
/** What the lab sets, and what would change how the install or the shell works. */
const RESERVED =
  /^(PORT|DATA_DIR|DATABASE_URL|BASE_URL|REPORT_FILE|CI|PATH|HOME|TMPDIR|NODE_ENV|NODE_OPTIONS|PG[A-Z]+|(LD|DYLD|npm_config)_\w+)$/i;
const SECRET = /SECRET|SALT|(SESSION|SIGNING|ENCRYPTION|JWT|APP)_KEY/;
const PLACEHOLDER = /^$|^<.*>$|^(your|change|replace|xxx|todo)/i;
const OUTSIDE =
  /:\/\/(?!([^/@]*@)?(localhost|127\.0\.0\.1)([:/]|$))|^[\w-]+(\.[\w-]+)*\.(com|net|org|io|dev|cloud)(:\d+)?$/;
/** The user's own database or cache, which a copy must not touch. */
const OWN_SERVICE = /^(postgres|mysql|mongodb|redis|amqp)[\w+]*:\/\//;
const TELEMETRY: Record<string, string> = {
  next: 'NEXT_TELEMETRY_DISABLED',
  prisma: 'CHECKPOINT_DISABLE',
  nuxt: 'NUXT_TELEMETRY_DISABLED',
  astro: 'ASTRO_TELEMETRY_DISABLED',
};

export function envOf(
  { tree, notes }: Project,
  dirs: string[],
  dependencies: string[],
): Record<string, string> {
  const examples = unique(dirs).flatMap(
    (dir) => EXAMPLES.map((name) => at(dir, name)).find((path) => tree.has(path)) ?? [],
  );
  const env = new Map<string, string>();
  const leftOut: string[] = [];
  for (const [name, value = ''] of examples.flatMap((path) => Object.entries(parseEnv(textOf(tree, path))))) {
    if (!/^[A-Za-z_]\w*$/.test(name) || RESERVED.test(name)) continue;
    if (SECRET.test(name) && PLACEHOLDER.test(value))
      env.set(name, 'not-a-secret-only-for-test-copies-0123456789');
    else if (value === '0.0.0.0') env.set(name, '127.0.0.1');
    else if ([PLACEHOLDER, OUTSIDE, OWN_SERVICE, /\$[{(\w]/].some((kind) => kind.test(value)))
      leftOut.push(name);
    else env.set(name, value);
  }
  if (env.size > 0) notes.push(`env has the example values from ${examples.join(' and ')}.`);
  if (leftOut.length > 0) {
    notes.push(`env leaves out ${leftOut.join(', ')}: the example is blank, or points outside the copy.`);
  }
  for (const [name, variable] of Object.entries(TELEMETRY))
    if (dependencies.includes(name)) env.set(variable, '1');
  return Object.fromEntries(env);
}
