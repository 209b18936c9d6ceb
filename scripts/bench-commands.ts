// `npm run bench:commands`: times the commands that run no copy, in a workspace of many cases. docs/speed.md has the method.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { wholeNumber } from '../src/cli/command.ts';
import { table } from '../src/cli/output.ts';
import { openLab } from '../src/lab/api/lab.ts';
import { writeTinyCase } from '../test/support/fixtures.ts';
import { seedCases } from './bench-workspace.ts';

const CLI = join(import.meta.dirname, '../dist/cli/main.js');
const TARGET_MS = 500;
/** Makes a process write the CPU time of all its threads, in microseconds, to descriptor 3 as it ends. */
const REPORT_CPU = `data:text/javascript,import { writeSync } from 'node:fs';
process.on('exit', () => writeSync(3, String(process.cpuUsage().user + process.cpuUsage().system)));`;

const { cases, repeats } = new Command('npm run bench:commands --')
  .option('--cases <n>', 'cases in the workspace', wholeNumber(1, 100_000), 1000)
  .option('--repeats <n>', 'timed runs of each command', wholeNumber(1, 100), 5)
  .parse()
  .opts<{ cases: number; repeats: number }>();
const scratch = mkdtempSync(join(tmpdir(), 'bugwalk-bench-'));
const home = join(scratch, 'home');

function time(command: string): { wall: number; cpu: number } {
  const began = performance.now();
  const { status, stderr, output } = spawnSync(
    process.execPath,
    ['--import', REPORT_CPU, CLI, ...command.split(' ')],
    {
      cwd: scratch,
      env: { ...process.env, BUGWALK_HOME: home },
      stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
      encoding: 'utf8',
    },
  );
  if (status !== 0) throw new Error(`bugwalk ${command} exited with ${status}.\n${stderr}`);
  return { wall: performance.now() - began, cpu: Number(output[3]) / 1000 };
}

const median = (numbers: number[]) => numbers.sort((a, b) => a - b)[numbers.length >> 1] ?? 0;

const COMMANDS = [
  ...['--version', '--help', 'walk --help', 'catalog', 'host list', 'shapes', 'models', 'ledger'],
  ...['evaluation', 'findings task-report', 'verify export', 'clean --dry-run'],
];

try {
  console.error(`Writing ${cases} cases and an export …`);
  const lab = await openLab(home);
  await seedCases(lab, cases).finally(() => lab.close());
  writeTinyCase(scratch);
  time('qualify case --sandbox local');
  time('export case --out export');

  const rows = COMMANDS.map((command) => {
    const first = time(command);
    const later = Array.from({ length: repeats }, () => time(command));
    const [wall, cpu] = [median(later.map(({ wall }) => wall)), median(later.map(({ cpu }) => cpu))];
    const times = [first.wall, wall, cpu].map((ms) => `${ms.toFixed(0)} ms`);
    return [command, ...times, wall > TARGET_MS ? `over ${TARGET_MS} ms` : ''];
  });
  console.log(table([['command', 'first run', 'median', 'CPU', ''], ...rows]));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
