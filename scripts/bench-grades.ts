// `npm run bench:grades -- [export] [fixes...]`: times one `grade` command of many fixes against as many lone commands.
// With no export, it makes one from a bank of bench/trust. docs/speed.md has the method.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { z } from 'zod';
import { wholeNumber } from '../src/cli/command.ts';
import { Grade } from '../src/contract/verdict.ts';
import { readBank, unpackCases } from './trust/bank.ts';

const CLI = join(import.meta.dirname, '../dist/cli/main.js');
const TRUST = join(import.meta.dirname, '../bench/trust');

const program = new Command('npm run bench:grades --')
  .argument('[export]', 'the folder that `export` wrote')
  .argument('[fixes...]', 'patch files, which are graded in turn until there are enough')
  .option('--count <n>', 'how many grades', wholeNumber(2, 1000), 50)
  .addOption(new Option('--sandbox <kind>').choices(['local', 'docker']).default('local'))
  .parse();
const { count, sandbox } = program.opts<{ count: number; sandbox: string }>();
if (program.args.length === 1) program.error('error: Give at least one fix after the export.');
const scratch = mkdtempSync(join(tmpdir(), 'bugwalk-bench-'));

function bugwalk(workspace: string, ...args: string[]): unknown {
  const { stdout, stderr, status } = spawnSync(process.execPath, [CLI, ...args, '--json'], {
    env: { ...process.env, BUGWALK_HOME: join(scratch, workspace) },
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  const isUnresolved = args[0] === 'grade' && status === 1;
  if (status !== 0 && !isUnresolved) throw new Error(`bugwalk ${args[0]} failed.\n${stderr}${stdout}`);
  return JSON.parse(stdout);
}

/** Returns an export of the bank's first case, and then its fixes. */
async function exportFromBank(): Promise<string[]> {
  const [bank, out] = [join(TRUST, 'second'), join(scratch, 'export')];
  const [first] = readBank(bank);
  if (!first) throw new Error(`${bank} holds no fixes.`);
  console.error(`Qualifying ${first.name} …`);
  await unpackCases(join(scratch, 'cases'));
  cpSync(join(TRUST, 'hosts'), join(scratch, 'hosts'), { recursive: true });
  const kase = join(scratch, 'cases', first.name);
  bugwalk('author', 'qualify', kase, '--sandbox', sandbox);
  bugwalk('author', 'export', kase, '--out', out);
  return [out, ...first.fixes.map(({ name }) => join(bank, first.name, `${name}.patch`))];
}

try {
  const [exported = '', ...distinct] = program.args.length ? program.args : await exportFromBank();
  const fixes = Array.from({ length: count }, (_, at) => distinct[at % distinct.length] ?? '');

  /** Each way has a workspace of its own, in which one grade has installed the app and timed clean code. */
  function time(label: string, gradeAll: (grade: (...args: string[]) => unknown) => unknown) {
    console.error(`${label} …`);
    const grade = (...args: string[]) => bugwalk(label, 'grade', exported, ...args, '--sandbox', sandbox);
    grade(...fixes.slice(0, 1));
    const began = performance.now();
    const { grades } = z.object({ grades: z.array(Grade) }).parse(gradeAll(grade));
    const seconds = (performance.now() - began) / 1000;
    console.error(`  ${seconds.toFixed(1)} s`);
    return { label, seconds, outcomes: grades.map(({ outcome }) => outcome) };
  }
  const lone = time('lone commands', (grade) => ({ grades: fixes.map((fix) => grade(fix)) }));
  const ways = [
    lone,
    time('one command', (grade) => grade(...fixes)),
    time('with --record-first', (grade) => grade(...fixes, '--record-first')),
  ];

  const resolved = lone.outcomes.filter((outcome) => outcome === 'resolved').length;
  console.log(`${count} grades, ${resolved} resolved, ${sandbox} sandbox, ${availableParallelism()} cores`);
  for (const { label, seconds } of ways)
    console.log(
      `${label.padEnd(20)} ${seconds.toFixed(1).padStart(7)} s  ${(lone.seconds / seconds).toFixed(1)}x`,
    );
  if (ways.some(({ outcomes }) => String(outcomes) !== String(lone.outcomes)))
    throw new Error('The outcomes differ.');
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
