import type { HostFile, Suite } from '../../contract/host.ts';
import type { ServiceName } from '../../contract/services.ts';
import { compare } from '../base/text.ts';

const SERVICE_NEEDS: Record<ServiceName, string> = {
  postgres: 'It needs an empty PostgreSQL database, named by `DATABASE_URL`.',
  mysql:
    'It needs an empty MySQL or MariaDB database, named by `MYSQL_URL` and by `MYSQL_HOST`, `MYSQL_PORT`, `MYSQL_USER`, `MYSQL_PASSWORD` and `MYSQL_DATABASE`. With no PostgreSQL, `DATABASE_URL` names it too.',
  mongodb:
    'It needs an empty MongoDB database on a replica set, named by `MONGODB_URL` and by `MONGODB_HOST`, `MONGODB_PORT` and `MONGODB_DATABASE`.',
  redis: 'It needs an empty Redis, named by `REDIS_URL` and by `REDIS_HOST` and `REDIS_PORT`.',
  smtp: 'It needs a mail server that accepts everything, named by `SMTP_URL` and by `SMTP_HOST` and `SMTP_PORT`.',
};

/** RUNNING.md. It comes from the host file alone, so it can say nothing about the bug. */
export function runningGuide(host: HostFile): string {
  const paragraphs = [
    `# Running ${host.name}`,
    '`app/` holds the app. `REPORT.md` says what a user saw go wrong. Find the cause and fix it.',
    ...runningSteps(host, 'app'),
    '## Hand in a patch',
    'Hand in one unified diff, with paths relative to `app`. Before you change anything, run in `app`:',
    block(
      'git init -q && echo node_modules >> .git/info/exclude\ngit add -A && git tag start $(git write-tree)',
      'sh',
    ),
    'When you are done:',
    block('git add -A && git diff --cached --binary start > ../fix.patch', 'sh'),
    "The patch is applied to a fresh copy. It must keep the app's own tests passing, and pass further checks that use the app through HTTP or a browser.",
  ];
  return `${paragraphs.join('\n\n')}\n`;
}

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
    '## Where a fix may land',
    `Only changes to these paths in \`${app}\` count:`,
    block(host.source.join('\n')),
    'Changes to anything else are left out. So are changes to tests, their helpers and configuration, package manifests and lock files, wherever they are.',
    host.tests && ['These paths count as tests too:', block(host.tests.join('\n'))],
  ];
  return paragraphs.flat(2).filter((paragraph): paragraph is string => !!paragraph);
}

function variables(heading: string, env: Record<string, string> = {}): string[] {
  const sorted = Object.entries(env).sort(([a], [b]) => compare(a, b));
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
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}
