// The projects of test/fixtures/harnesses, with real fuzzers. Those are installed once, into .cache/fuzzers.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import which from 'which';
import { shellWord } from '../../src/lab/core/util/files.ts';

const PROJECTS = join(import.meta.dirname, '../fixtures/harnesses');
const TOOLS = join(import.meta.dirname, '../../.cache/fuzzers');
const CARGO_FUZZ = '0.13.2';

const has = (program: string) => !!which.sync(program, { nothrow: true });
const install = (program: string, args: string[], cwd = TOOLS) =>
  execFileSync(program, args, { cwd, stdio: ['ignore', 'ignore', 'inherit'] });

/** What to run Bugwalk with, so that it finds the tools. */
export const toolsEnv = { PATH: [join(TOOLS, 'bin'), process.env.PATH].join(delimiter) };

/** Whether Jazzer.js now loads. It needs glibc 2.38, so an older Linux gets a `node` that runs on conda-forge's. */
export function provideJazzer(): boolean {
  mkdirSync(join(TOOLS, 'bin'), { recursive: true });
  const loads = () =>
    spawnSync('node', ['-e', 'require("./node_modules/@jazzer.js/core")'], { cwd: TOOLS, env: toolsEnv })
      .status === 0;
  if (loads()) return true;
  cpSync(join(PROJECTS, 'js/package.json'), join(TOOLS, 'package.json'));
  install('npm', ['install', '--no-audit', '--no-fund']);
  if (loads()) return true;
  if (process.platform !== 'linux' || process.arch !== 'x64' || !has('micromamba')) return false;

  const prefix = join(TOOLS, 'glibc');
  const packages = ['sysroot_linux-64=2.39', 'libstdcxx>=14', 'libgcc>=14'];
  install('micromamba', ['create', '-qy', '-p', prefix, '--no-deps', '-c', 'conda-forge', ...packages]);
  const lib = join(prefix, 'x86_64-conda-linux-gnu/sysroot/lib64');
  const words = [
    join(lib, 'ld-linux-x86-64.so.2'),
    '--library-path',
    `${lib}:${prefix}/lib`,
    process.execPath,
  ];
  writeFileSync(join(TOOLS, 'bin/node'), `#!/bin/sh\nexec ${words.map(shellWord).join(' ')} "$@"\n`, {
    mode: 0o755,
  });
  return loads();
}

export function provideCargoFuzz(): boolean {
  if (!has('cargo') || !has('c++')) return false;
  mkdirSync(TOOLS, { recursive: true });
  if (!existsSync(join(TOOLS, 'bin/cargo-fuzz')))
    install('cargo', ['install', `cargo-fuzz@${CARGO_FUZZ}`, '--locked', '--debug', '--root', TOOLS]);
  return true;
}

/** Writes one of the projects into a folder, with no packages. */
export function writeProject(language: 'js' | 'rust', dir: string): string {
  cpSync(join(PROJECTS, language), dir, { recursive: true });
  return dir;
}

export function withJazzer(dir: string): string {
  symlinkSync(join(TOOLS, 'node_modules'), join(dir, 'node_modules'));
  return dir;
}
