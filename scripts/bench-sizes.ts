// `npm run bench:sizes`: times the commands that run copies or read a whole tree, on a host and on one with ten times
// the source. docs/speed.md has the method.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { wholeNumber } from '../src/cli/command.ts';
import { table } from '../src/cli/output.ts';
import { RIGHT_FIX, writeFiles, writeTinyCase } from '../test/support/fixtures.ts';
import { generatedSource } from './soak/generated-source.ts';

const CLI = join(import.meta.dirname, '../dist/cli/main.js');

const { files, sandbox } = new Command('npm run bench:sizes --')
  .option('--files <n>', "the smaller host's source files, of 2 KiB each", wholeNumber(1, 1000), 280)
  .addOption(new Option('--sandbox <kind>').choices(['local', 'docker']).default('local'))
  .parse()
  .opts<{ files: number; sandbox: string }>();

const WITH_COPIES = ['host add app', 'qualify case --quick', 'qualify case'];
const COMMANDS = [
  ...WITH_COPIES.map((command) => `${command} --sandbox ${sandbox}`),
  ...['shapes app', 'new app started', 'export case --out export', 'verify export', 'import export'],
  'site case --out site',
  ...['grade export fix.patch', 'replay export', 'walk app --count 0', 'strengthen case'].map(
    (command) => `${command} --sandbox ${sandbox}`,
  ),
];

function secondsOnHostOf(count: number): number[] {
  const cwd = mkdtempSync(join(tmpdir(), 'bugwalk-bench-'));
  try {
    writeTinyCase(cwd, { host: generatedSource(count) });
    writeFiles(cwd, { 'fix.patch': RIGHT_FIX });
    return COMMANDS.map((command) => {
      const began = performance.now();
      const { status, stderr, stdout } = spawnSync(process.execPath, [CLI, ...command.split(' ')], {
        cwd,
        env: { ...process.env, BUGWALK_HOME: join(cwd, 'home') },
        encoding: 'utf8',
        maxBuffer: Infinity,
      });
      if (status !== 0) throw new Error(`bugwalk ${command} exited with ${status}.\n${stderr}${stdout}`);
      const seconds = (performance.now() - began) / 1000;
      console.error(`${count} files: ${command}: ${seconds.toFixed(1)} s`);
      return seconds;
    });
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

const [small, large] = [secondsOnHostOf(files), secondsOnHostOf(10 * files)];
const rows = COMMANDS.map((command, at) => {
  const [a = 0, b = 0] = [small[at], large[at]];
  return [command, `${a.toFixed(1)} s`, `${b.toFixed(1)} s`, `${(b / a).toFixed(1)}x`];
});
console.log(table([['command', `${files} files`, `${10 * files} files`, 'ratio'], ...rows]));
