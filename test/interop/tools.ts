// The real tools, from the virtual environment that scripts/interop.js makes.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { defaultBase } from '../../src/lab/engine/sandbox/docker/image.ts';
import { lacking, tempDir, workspace } from '../support/cli.ts';
import { writeTinyCase } from '../support/fixtures.ts';

const bin = join(process.env.BUGWALK_INTEROP_VENV ?? '', 'bin');
const PYTHON = join(import.meta.dirname, 'python');

export const noTools = () => lacking('the tools of `npm run test:interop`', existsSync(join(bin, 'harbor')));
const answers = (...args: string[]) => spawnSync('docker', args).status === 0;
export const noDockerCli = () => lacking('a Docker engine in DOCKER_HOST, and its client', answers('info'));
export const noCompose = () => noDockerCli() || lacking('`docker compose`', answers('compose', 'version'));
export const noTmux = () =>
  lacking(
    'tmux in BUGWALK_IMAGE',
    answers('run', '--rm', '--pull=never', '--network=none', defaultBase(), 'tmux', '-V'),
  );

const ENV = {
  // None of them calls home.
  HARBOR_TELEMETRY: 'off',
  LITELLM_LOCAL_MODEL_COST_MAP: 'True',
  HF_HUB_OFFLINE: '1',
  HF_HUB_DISABLE_TELEMETRY: '1',
  DO_NOT_TRACK: '1',
  // For scripted models, and never the user's own.
  OPENAI_API_KEY: 'scripted',
  // BuildKit runs no step on an engine with no bridge network.
  DOCKER_BUILDKIT: '0',
  PYTHONPATH: PYTHON,
  PYTHONDONTWRITEBYTECODE: '1',
  NO_COLOR: '1',
  COLUMNS: '200',
};

interface Options {
  cwd?: string;
  input?: string | Buffer;
}

function run(program: string, args: string[], { cwd, input }: Options = {}) {
  const child = spawn(program, args, { cwd: cwd ?? tempDir(), env: { ...process.env, ...ENV } });
  child.stdin.on('error', () => {}).end(input);
  let stdout = '';
  let stderr = '';
  child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
  return new Promise<{ code: number | null; stdout: string; stderr: string; output: string }>((resolve) =>
    child.on('close', (code) => resolve({ code, stdout, stderr, output: stdout + stderr })),
  );
}

export const tool = (name: string, args: string[], options?: Options) => run(join(bin, name), args, options);

/** Runs a script of test/interop/python. */
export const python = (script: string, args: string[] = [], options?: Options) =>
  tool('python', [join(PYTHON, script), ...args], options);

export const docker = (args: string[], options?: Options) => run('docker', args, options);

const images: string[] = [];
afterAll(async () => {
  if (images.length) await docker(['rmi', ...images]);
});

/** Builds an image that goes when the test file ends. */
export async function build(context: string, tag: string): Promise<string> {
  const built = await docker(['build', '--force-rm', '--tag', tag, context]);
  expect(built.code, built.output).toBe(0);
  images.push(tag);
  return tag;
}

/** Qualifies the tiny case, with changes, and exports it. */
export async function exported(format: string, changes?: Parameters<typeof writeTinyCase>[1]) {
  const lab = workspace();
  const kase = writeTinyCase(tempDir(), changes).case;
  const qualified = await lab.run(['qualify', kase]);
  expect(qualified.json.verdict, qualified.stdout).toBe('qualified');
  const out = join(tempDir(), 'tasks');
  const { json, stdout, code } = await lab.run(['export', kase, '--out', out, '--format', format]);
  expect(code, stdout).toBe(0);
  return { lab, kase, out, task: json.tasks?.[0] as { id: string; dir: string } };
}
