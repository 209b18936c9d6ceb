// Whole jobs through MCP, which outlast a client's time limit.
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, lacking, tempDir } from '../support/cli.ts';
import { fixTo, RIGHT_FIX, writeFiles } from '../support/fixtures.ts';
import { provideJazzer, toolsEnv, withJazzer, writeProject } from '../support/harnesses.ts';

async function connect(...flags: string[]) {
  const client = new Client({ name: 'test', version: '1' });
  const env = { ...(process.env as Record<string, string>), ...toolsEnv, BUGWALK_HOME: tempDir() };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp', ...flags], env }),
  );
  onTestFinished(() => client.close());
  // Less than a trial takes, so only progress keeps a call alive.
  const patience = { timeout: 25_000, resetTimeoutOnProgress: true, onprogress: () => undefined };
  return (name: string, input: Record<string, unknown>) =>
    client.callTool({ name, arguments: input }, patience);
}

test('a right fix is resolved, and a wrong one is not', { tags: 'long' }, async () => {
  const call = await connect('--sandbox', 'local');
  const folder = join(import.meta.dirname, '../fixtures/format-1');
  const path = join(writeFiles(tempDir(), { 'fix.patch': fixTo('query') }), 'fix.patch');
  expect((await call('grade', { export: folder, patch: RIGHT_FIX })).structuredContent).toMatchObject({
    resolved: true,
  });
  expect((await call('grade', { export: folder, path })).structuredContent).toMatchObject({
    outcome: 'unresolved',
  });
});

test('a whole trial', { tags: 'long' }, async ({ skip }) => {
  skip(lacking('a system that Jazzer.js runs on', provideJazzer()));
  const call = await connect();
  const project = withJazzer(writeProject('js', tempDir()));
  expect((await call('score_harnesses', { project, targets: ['constant'] })).structuredContent).toMatchObject(
    {
      harnesses: [{ verdict: 'needs-improvement', measured: { inputUse: 'ignored' } }],
    },
  );
});
