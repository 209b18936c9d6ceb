import type { HostFile, Suite } from '../../../contract/host.ts';
import type { ServiceName } from '../../../contract/services.ts';
import { compareText, inMiB, LIMITS } from '../../core/index.ts';
import { DEFAULT_TEST_GLOBS, SET_UP_GLOBS } from '../../source/index.ts';
import { afterWork, BEFORE_WORK } from './hand-in.ts';

const SERVICE_NEEDS: Record<ServiceName, string> = {
  postgres: 'It needs an empty PostgreSQL database, named by `DATABASE_URL`.',
  mysql:
    'It needs an empty MySQL or MariaDB database, named by `MYSQL_URL` and by `MYSQL_HOST`, `MYSQL_PORT`, `MYSQL_USER`, `MYSQL_PASSWORD` and `MYSQL_DATABASE`. With no PostgreSQL, `DATABASE_URL` names it too.',
  mongodb:
    'It needs an empty MongoDB database on a replica set, named by `MONGODB_URL` and by `MONGODB_HOST`, `MONGODB_PORT` and `MONGODB_DATABASE`.',
  redis: 'It needs an empty Redis, named by `REDIS_URL` and by `REDIS_HOST` and `REDIS_PORT`.',
  smtp: 'It needs a mail server that accepts everything, named by `SMTP_URL` and by `SMTP_HOST` and `SMTP_PORT`.',
};

/**
 * RUNNING.md. It comes from the host file alone, so it can say nothing about the bug. `isCollected` leaves out how to
 * hand in a patch, for a solver whose files the lab collects itself.
 */
export function runningGuide(host: HostFile, { isCollected = false } = {}): string {
  const paragraphs = [
    `# Running ${host.name}`,
    '`app/` holds the app. `REPORT.md` says what a user saw go wrong. Find the cause and fix it.',
    ...(isCollected ? [] : ['Start with the first commands under "Hand in a patch".']),
    ...runningSteps(host, 'app'),
    ...(isCollected ? [] : handingIn(host)),
  ];
  return `${paragraphs.join('\n\n')}\n`;
}

const handingIn = (host: HostFile) => [
  '## Hand in a patch',
  'Hand in one unified diff, with paths relative to `app`. Before you install, build or change anything, run in `app`:',
  block(BEFORE_WORK, 'sh'),
  'When you are done, this writes `fix.patch` beside `app`, whether or not you have committed:',
  block(afterWork(host), 'sh'),
];

/** Every rule by which a fix, or a file of it, can fail. */
const rules = ({ source, tests = [], limits = {} }: HostFile, app: string) => [
  '## Where a fix may land',
  `Only changes to these paths in \`${app}\` count:`,
  block(source.join('\n')),
  'Changes to anything else are left out. So are changes to any file in which the suite has a test, to helpers and data that only tests use, and to these paths, which count as tests whatever they hold. Give no new file of the fix such a name:',
  block([...DEFAULT_TEST_GLOBS, ...tests].join('\n')),
  'These are left out too, so a fix cannot add a package:',
  block(SET_UP_GLOBS.join('\n')),
  'So are backups (`.orig`, `.rej`, `.bak`, `.swp`, `~`), Python environments and caches. A new file that a `.gitignore` covers counts only if a line of the fix names it, or if it is code beside ignored code of the app.',
  '## How a fix is graded',
  'It is applied to a fresh copy, with none of your data or installs, and perhaps no network. It fails if:',
  [
    "any of the app's own tests that pass now fails, is skipped, or is rewritten as the app runs",
    'any further check fails, even once in many rounds. The checks use the app through HTTP or a browser',
    "it changes behavior that the report is not about. Replies may be compared with the right app's, but for added fields and the wording of refusals",
    'it has a link, a git repository or `node_modules` inside the source, or a path through `..` or `.git`',
    `it adds a path that differs from another only in letter case, has a backslash or a control character, or has over ${LIMITS.nameBytes} bytes in one part`,
    "it makes a file use `REPORT_FILE` or a `BUGWALK_` variable, which are the grader's",
    `its changes to the source are over ${inMiB(LIMITS.patchBytes)} or ${LIMITS.patchFiles} files, or its whole patch is over ${inMiB(LIMITS.handedInBytes)}`,
    'the build, the start, the suite or a check fails, hangs or takes many times as long as now',
    'the app runs out of memory, disk or processes, floods its log, or kills processes that it did not start',
    ...Object.entries(limits)
      .sort(([a], [b]) => compareText(a, b))
      .map(([name, limit]) => `it goes past the limit \`${name}: ${limit}\``),
  ]
    .map((rule) => `- ${rule}`)
    .join('\n'),
];

/** The paragraphs on what the app needs, how to run and test it, and where a fix may land. `app` is its folder. */
export function runningSteps(host: HostFile, app: string): string[] {
  const inFolder = (dir?: string) => `in \`${dir ? `${app}/${dir}` : app}\``;
  const step = (heading: string, command: string | undefined, dir?: string) =>
    command ? [`## ${heading}`, `Run ${inFolder(dir)}:`, block(command, 'sh')] : [];
  const suiteStep = (suite: Suite) => [
    `${suite.name ? `For the suite "${suite.name}", run` : 'Run'} ${inFolder(suite.dir ?? host.dir)}:`,
    block(withoutReporter(suite.command), 'sh'),
    ...(suite.without_browser
      ? ['With no browser:', block(withoutReporter(suite.without_browser), 'sh')]
      : []),
    ...variables('Set these variables for this suite alone:', suite.env),
  ];

  const paragraphs = [
    host.node && `The app needs Node ${host.node}.`,
    host.python && `It needs Python ${host.python}.`,
    host.python_tools && `It needs these on \`PATH\`: ${host.python_tools.join(', ')}.`,
    host.package_manager && `Its package manager is ${host.package_manager}.`,
    (host.services ?? []).map((name) => SERVICE_NEEDS[name]),
    host.databases && `Its SQL server needs these empty databases too: ${host.databases.join(', ')}.`,
    host.database_users && `PostgreSQL needs these superusers: ${host.database_users.join(', ')}.`,
    variables('Set these variables for every command:', host.env),
    step('Install', host.install),
    step('Build', host.build, host.dir),
    step('Migrate', host.migrate, host.dir),
    step('Seed', host.seed, host.dir),
    step('Start', host.start, host.dir),
    `${host.port ? `The app listens on port ${host.port}` : 'Set `PORT` to a free port'}. Set \`DATA_DIR\` to an empty folder. ${readiness(host)}`,
    '## Test',
    "Set `BASE_URL` to the running app's address, unless the suite starts the app itself. Where a command names `REPORT_FILE`, set it to a file that the command may write.",
    host.suite.flatMap(suiteStep),
    rules(host, app),
  ];
  return paragraphs.flat(2).filter((paragraph): paragraph is string => !!paragraph);
}

function variables(heading: string, env: Record<string, string> = {}): string[] {
  const sorted = Object.entries(env).sort(([a], [b]) => compareText(a, b));
  return sorted.length ? [heading, block(sorted.map(([name, value]) => `${name}=${value}`).join('\n'))] : [];
}

/** `$UNITTEST_JUNIT` only adds a report to what follows it, and only the lab has that script. */
const withoutReporter = (command: string) =>
  command.replace(/("?)\$(?:UNITTEST_JUNIT|\{UNITTEST_JUNIT\})\1[ \t]+/g, '');

function readiness({ ready, ready_status, ready_ports = [], ready_log }: HostFile): string {
  const statuses = ready_status ? `401, 403 or ${ready_status}` : '401 or 403';
  const conditions = [
    `\`${ready}\` answers with a 2xx status, a redirect, ${statuses}`,
    ...ready_ports.map((port) => `port ${port} is listened on`),
    ...(ready_log ? [`it has printed ${JSON.stringify(ready_log)}`] : []),
  ];
  return `The app is ready when ${conditions.join(', and ')}.`;
}

/** A code block whose fence is longer than any run of backticks inside it. */
export function block(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((max, run) => Math.max(max, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}
