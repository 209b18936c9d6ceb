import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { CLI, tempDir } from '../support/cli.ts';
import { writeProject } from '../support/harnesses.ts';
import { gate, qualifier } from '../support/qualify.ts';

const EXPORT = join(import.meta.dirname, '../fixtures/format-1');
const cli = qualifier();
const env = { ...(process.env as Record<string, string>), BUGWALK_HOME: cli.home, NODE_PATH: '' };
const client = new Client({ name: 'test', version: '1' });
const errors: Error[] = [];
client.onerror = (error) => errors.push(error);

beforeAll(() =>
  client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp', '--jobs', '1'], env }),
    { timeout: 300_000 },
  ),
);
afterAll(() => client.close());

const call = (
  name: string,
  input: Record<string, unknown>,
  options: Parameters<Client['callTool']>[1] = {},
) => client.callTool({ name, arguments: input }, { timeout: 500_000, ...options });

test('it offers three tools, each with the schema of its result', async () => {
  const { tools } = await client.listTools();
  expect(tools.map(({ name, outputSchema }) => [name, outputSchema?.type])).toEqual([
    ['score_harnesses', 'object'],
    ['qualify_quick', 'object'],
    ['grade', 'object'],
  ]);
});

test('a quick qualification tells its progress', async () => {
  const told: { progress: number; message?: string }[] = [];
  const result = await call(
    'qualify_quick',
    { case: cli.write() },
    { onprogress: (step) => told.push(step) },
  );
  expect(result.structuredContent).toMatchObject({ verdict: 'qualified', profile: 'quick' });
  expect(result.content).toEqual([{ type: 'text', text: JSON.stringify(result.structuredContent, null, 2) }]);
  expect(told.map(({ progress }) => progress)).toEqual(told.map((_, at) => at + 1));
  expect(told.map(({ message }) => message)).toContain('fixed: round 1');
  expect(errors).toEqual([]);
});

test('cancelling a call cancels its job, and the server goes on', async () => {
  const { checks, reached } = gate();
  const dir = cli.write({ case: { 'checks/search.spec.ts': checks } });
  const controller = new AbortController();
  const calling = call('qualify_quick', { case: dir }, { signal: controller.signal });
  await reached();
  controller.abort();
  await expect(calling).rejects.toThrow();
  const ended = () =>
    cli.inStore(({ db }) =>
      db.query<{ code: string }>(
        "SELECT result ->> '$.reasons[0].code' AS code FROM jobs WHERE subject = ? AND status != 'running'",
        dir,
      ),
    );
  await vi.waitFor(async () => expect(await ended()).toEqual([{ code: 'cancelled' }]), {
    timeout: 200_000,
    interval: 300,
  });
  expect((await client.listTools()).tools).toHaveLength(3);
});

test('a harness score is a result, even where it decides nothing', async () => {
  const result = await call('score_harnesses', { project: writeProject('js', tempDir()), targets: ['good'] });
  expect(result.structuredContent).toMatchObject({
    trialSeconds: 30,
    harnesses: [{ file: 'fuzz/good.js', reasons: [{ code: 'toolchain_missing' }] }],
  });
});

test('a patch is graded from its text', async () => {
  const { structuredContent } = await call('grade', { export: EXPORT, patch: '' });
  expect(structuredContent).toMatchObject({ resolved: false, reasons: [{ code: 'empty_patch' }] });
});

test.each([
  ['grade', { export: EXPORT }, 'either `patch` or `path`'],
  ['grade', { export: EXPORT, patch: '', path: 'a' }, 'either `patch` or `path`'],
  ['grade', { export: EXPORT, patch: '', sandbox: 'local' }, 'sandbox'],
  ['qualify_quick', { case: 'nowhere' }, 'no case or folder named nowhere'],
  ['score_harnesses', { project: EXPORT, trialSeconds: 0 }, 'trialSeconds'],
])('bad input to %s, %#, is an error that the agent can read', async (name, input, says) => {
  expect(await call(name, input)).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining(says) }],
  });
});

test('standard output has nothing but protocol, and the server ends with its input', async () => {
  const server = spawn(process.execPath, [CLI, 'mcp', '--json'], { env });
  const send = (message: object) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  let output = '';
  server.stdout.on('data', (chunk) => (output += chunk));
  const clientInfo = { name: 'test', version: '1' };
  send({
    id: 1,
    method: 'initialize',
    params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo },
  });
  send({ method: 'notifications/initialized' });
  const input = { project: writeProject('js', tempDir()), targets: ['good'] };
  send({ id: 2, method: 'tools/call', params: { name: 'score_harnesses', arguments: input } });
  await vi.waitUntil(() => output.includes('"id":2'), { timeout: 200_000 });
  server.stdin.end();
  expect(await once(server, 'close')).toEqual([0, null]);
  expect(output.split('\n').map((line) => line && JSON.parse(line).id)).toEqual([1, 2, '']);
});
