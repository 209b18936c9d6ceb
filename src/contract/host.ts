import { z } from 'zod';
import { listOf, text } from './fields.ts';
import { Login } from './login.ts';
import { SERVICES } from './services.ts';

const port = z.number().int().min(1).max(65535);
const seconds = z.number().positive().max(86_400);
const folder = text.refine(
  (path) => !/^([\\/]|[A-Za-z]:)/.test(path) && !path.split(/[\\/]/).includes('..'),
  {
    error: 'must be a folder inside the app, written relative to it',
  },
);

const variables = z.record(
  z.string().regex(/^[A-Za-z_]\w*$/),
  z.union([z.string(), z.number(), z.boolean()]).transform(String),
);
const sqlName = text.refine((name) => /^\w[\w-]{0,62}$/.test(name), {
  error: 'may hold only letters, digits, dashes and underscores, 63 at most',
});

export const Suite = z.strictObject({
  /** Tells suites apart when a host has several. */
  name: text.optional(),
  /** `junit` and `jest` commands write JUnit XML or Jest's JSON to `$REPORT_FILE`. */
  runner: z.enum(['playwright', 'junit', 'jest']),
  command: text,
  /** Run instead of `command` on a machine with no browser. */
  without_browser: text.optional(),
  dir: folder.optional(),
  /** Who starts the app for this suite. If omitted, the baseline detects it. */
  server: z.enum(['lab', 'own']).optional(),
  /** Added to the host's `env` for this suite alone. */
  env: variables.optional(),
});
export type Suite = z.infer<typeof Suite>;

/** `bugwalk.yaml` */
export const HostFile = z.strictObject({
  version: z.literal(1),
  name: text.refine((name) => /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._-]{0,79}$/u.test(name), {
    error: 'may hold only letters, digits, spaces, dots, dashes and underscores, 80 at most',
  }),
  /** The subfolder in which build, migrate, seed, start and the suites run. Install runs at the top. */
  dir: folder.optional(),
  /** A version or a range, as in package.json's `engines`. */
  node: text.optional(),
  /** A version or a range of Python, as `3.12` or `>=3.10 <3.13`. */
  python: text.optional(),
  /** Programs that `install` needs on its PATH. */
  python_tools: listOf(z.enum(['uv', 'poetry'])).optional(),
  /** `pnpm@10` or `yarn@1`, as in package.json's `packageManager`. */
  package_manager: text
    .refine((name) => /^(pnpm|yarn)(@\d[\w.+-]*)?$/.test(name), { error: 'must look like pnpm@10 or yarn@1' })
    .optional(),
  /** The Docker image to start from. It must have Node. */
  image: text.optional(),
  install: text.optional(),
  build: text.optional(),
  /** Folders, relative to the top, that make the next build faster and that the app does not need to run. */
  build_cache: listOf(
    folder.refine((path) => /[^./\\]/.test(path), { error: 'must be a folder below the top of the app' }),
  ).optional(),
  services: listOf(z.enum(SERVICES)).optional(),
  /** More databases for PostgreSQL or MySQL to make, where the app's code fixes their names. */
  databases: listOf(sqlName).optional(),
  /** More PostgreSQL users, where the app's code fixes their names. Any password is accepted. */
  database_users: listOf(sqlName).optional(),
  migrate: text.optional(),
  seed: text.optional(),
  start: text,
  ready: text
    .refine((path) => /^\/\S*$/.test(path), { error: 'must be a path such as /health' })
    .default('/'),
  /** A status at `ready` that means that the app is up, besides 2xx, a redirect, 401 and 403. */
  ready_status: z.number().int().min(400).max(599).optional(),
  /** Ports of servers beside the app, which must listen before it is ready. */
  ready_ports: listOf(port).optional(),
  /** Text that the app prints once it is ready, for an app that answers requests before then. */
  ready_log: text.optional(),
  /** Where the app listens if it ignores `PORT`. */
  port: port.optional(),
  /** Other fixed ports that the app or its suites listen on. */
  ports: listOf(port).optional(),
  env: variables.optional(),
  /** How to log in, where the walk cannot find out. */
  login: Login.optional(),
  suite: listOf(Suite),
  /** Lint and type checks, in which a race's bug may cause no new error. By default, package.json's scripts. */
  lint: listOf(text).optional(),
  source: listOf(text),
  tests: listOf(text).optional(),
  limits: z
    .strictObject({
      install_seconds: seconds.optional(),
      build_seconds: seconds.optional(),
      start_seconds: seconds.optional(),
      suite_seconds: seconds.optional(),
      check_seconds: seconds.optional(),
      /** The limit on the output of one run of the app. */
      log_mb: z.number().int().min(1).optional(),
      /** The remaining limits apply to the app's container. Local copies have no such limits. */
      memory_mb: z.number().int().min(128).optional(),
      processes: z.number().int().min(64).optional(),
      cpus: z.number().min(0.1).optional(),
      disk_mb: z.number().int().min(16).optional(),
    })
    .optional(),
});
export type HostFile = z.infer<typeof HostFile>;

/** Identifies a suite's test. `testId` joins these fields into one id. */
export const TestName = z.object({
  suite: z.string(),
  file: z.string(),
  path: z.array(z.string()),
  title: z.string(),
  /** Counts from 1 among tests that are otherwise named alike. */
  occurrence: z.number(),
});
export type TestName = z.infer<typeof TestName>;

export const testId = (test: TestName): string =>
  JSON.stringify([test.suite, test.file, test.path, test.title, test.occurrence]);

export function testLabel(test: TestName): string {
  const label = [test.suite, test.file, ...test.path, test.title].filter(Boolean).join(' › ');
  return test.occurrence > 1 ? `${label} (${test.occurrence})` : label;
}

/** The result of three runs of the suite on clean code. It has no timings, because it is included in bundles. */
export const Baseline = z.object({
  /** Tests that passed every time. */
  passed: z.array(TestName),
  /** `flickers` passed at least once; the others never did. */
  setAside: z.array(TestName.extend({ why: z.enum(['fails', 'flickers', 'skipped']) })),
  /** Failures on clean code that belong to no test, such as a file that does not load. */
  faults: z.array(z.string()),
  /**
   * The packages and test data that clean code changes. Older baselines lack this field, and such changes are then
   * ignored.
   */
  rewritten: z.array(z.string()).optional(),
  /** For each suite, who starts the app. */
  servers: z.array(z.enum(['lab', 'own'])),
  /** Where the app was seen to listen, if it ignores `PORT` and the host file does not say. */
  port: port.optional(),
  /** Fixed ports that the app or its suites were seen to use. */
  ports: z.array(port),
  /** Whether a browser was available to the suite. */
  browser: z.boolean(),
});
export type Baseline = z.infer<typeof Baseline>;

/** The part of a host's suites that runs on a copy. */
export const SuiteSelection = z.object({
  /** For each suite, its test files to run, or null to run it whole. */
  files: z.array(z.array(z.string()).nullable()),
  /** The ids of the baseline's tests that need not run. */
  leftOut: z.array(z.string()),
});
export type SuiteSelection = z.infer<typeof SuiteSelection>;

/** Clean code's slowest start and suite on this machine, in milliseconds. Timeouts scale from it. */
export const HostTimings = z.object({ start: z.number(), suite: z.number() });
export type HostTimings = z.infer<typeof HostTimings>;
