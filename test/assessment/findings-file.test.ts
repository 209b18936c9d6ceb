import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { fileFindings } from '../../src/lab/assessment/hunt/findings/file.ts';
import { markOf } from '../../src/lab/assessment/hunt/findings/issue-text.ts';
import { tempDir } from '../support/cli.ts';
import { findingOf } from '../support/findings.ts';
import { hostFile } from '../support/fixtures.ts';
import { primaryLimit, REPO, secondaryLimit, TOKEN } from '../support/github.ts';
import { loop } from '../support/loop.ts';

const actions = ({ issues }: { issues: { action: string }[] }) => issues.map(({ action }) => action);

test('it is a dry run until it is confirmed, and files each open finding once', async () => {
  const { github, found, folder, cli, file } = await loop();
  const id = await found('a');
  await found('b', { status: 'fixed' });

  const dry = await cli('file', '--repo', REPO);
  expect(dry.json).toMatchObject({ dryRun: true, warnings: [expect.stringContaining('is public')] });
  expect([actions(dry.json), github.writes(), (await folder.get(id))?.issue]).toEqual([
    ['would_file'],
    [],
    undefined,
  ]);

  const real = await cli('file', '--repo', REPO, '--label', 'bug', '--yes');
  const { title, body } = dry.json.issues[0];
  expect(github.issues).toMatchObject([{ title, body, labels: ['bug'] }]);
  expect(body).toMatch(
    /GET \/items\?q=PEAR[^]*cold[^]*the pear is found[^]*an empty list[^]*any[^]*matches in any case/,
  );
  expect(await folder.get(id)).toMatchObject({ issue: { repository: REPO, number: 1 } });
  expect(real.stdout + real.stderr + readFileSync(join(folder.folderOf(id)!, 'finding.json'))).not.toContain(
    TOKEN,
  );
  expect([actions(await file()), github.writes()]).toEqual([['known'], ['POST /issues']]);
});

test('neither a lost reply, nor another machine, nor a closed issue on a late page gives a duplicate', async () => {
  const { github, found, folder, file, at } = await loop();
  const id = await found('a');
  const elsewhere = join(tempDir(), 'findings');
  cpSync(at.findings, elsewhere, { recursive: true });
  // Neither a pull request that quotes the issue nor another host's finding is this one's issue.
  github.add({ body: markOf(findingOf('a')), pull_request: {} });
  github.add({ body: markOf(findingOf('a', { host: 'vegetables' })) });

  github.once(/^POST/, 'drop');
  await expect(file()).rejects.toThrow('Could not file an issue');
  expect([github.issues.length, (await folder.get(id))?.issue]).toEqual([3, undefined]);
  expect(actions(await file())).toEqual(['known']);
  expect((await folder.get(id))?.issue?.number).toBe(3);

  Object.assign(github.issues[2]!, { state: 'closed', title: 'Renamed' });
  for (let count = 0; count < 250; count++) github.add();
  expect(actions(await file({ findings: elsewhere }))).toEqual(['known']);
  github.issues[2]!.body = 'Rewritten';
  expect([actions(await file()), github.writes()]).toEqual([['known'], ['POST /issues']]);
});

test('of two that are filed in one moment, the older stays', async () => {
  const { github, found, folder, file } = await loop();
  const id = await found('a');
  github.once(/^POST/, () => github.add({ body: markOf(findingOf('a')) }));
  expect(actions(await file())).toEqual(['known']);
  expect(github.issues).toMatchObject([{ state: 'open' }, { state: 'closed', state_reason: 'duplicate' }]);
  expect((await folder.get(id))?.issue?.number).toBe(1);
});

test('one that was filed elsewhere is filed again only by name', async () => {
  const { found, file } = await loop();
  const id = await found('a', { issue: { repository: 'acme/old', number: 1, url: 'https://example.org/1' } });
  expect(actions(await file())).toEqual(['known']);
  expect(actions(await file({ ids: [id.slice(0, 4)] }))).toEqual(['filed']);
});

test('it waits out both rate limits, and can be cancelled while it does', async () => {
  const { github, found, file, lab, at } = await loop();
  await found('a');
  const reset = Date.now() + 1500;
  github.once(/^GET \/issues/, primaryLimit(reset));
  github.once(/^POST/, secondaryLimit(2));
  expect([actions(await file()), github.issues.length]).toEqual([['filed'], 1]);
  const times = (line: string) => github.requests.filter((each) => each.line === line).map(({ at }) => at);
  expect(times('GET /issues')[1]).toBeGreaterThanOrEqual(reset);
  expect(times('POST /issues')[1]! - times('POST /issues')[0]!).toBeGreaterThanOrEqual(2000);

  github.once(/^GET/, primaryLimit(Date.now() + 3_600_000));
  const stop = new AbortController();
  const caller = { signal: stop.signal, note: () => stop.abort(new Error('Stopped')) };
  await expect(fileFindings(lab, { ...at, repo: REPO }, caller)).rejects.toThrow('Stopped');
});

test("the app's text stays inert, and its secrets stay here", async () => {
  const { github, found, file } = await loop({
    'bugwalk.yaml': hostFile({ env: { JWT_SECRET: 'k9-long-value' } }),
  });
  const hostile = `\`\`\`\n@octocat fixes #1 <img src=x>\n${markOf(findingOf('b'))}\n\`\`\`\`\n</details>@octocat`;
  const { signature } = findingOf('a');
  await found('a', {
    title: `@octocat\n#1 ${'x'.repeat(400)}`,
    signature: {
      ...signature,
      inputs: `signs in with hunter2-9`,
      actual_output: hostile,
      env: '`'.repeat(90_000),
    },
    log: `\u001b[31mpassword=hunter2-9 k9-long-value ${TOKEN} ada@corp.io\n${'y '.repeat(40_000)}`,
  });
  await found('b', { severity: 'low' });
  expect(actions(await file())).toEqual(['filed', 'filed']);

  const { title, body } = github.issues[0]!;
  expect(title).not.toMatch(/@\w|#\d|\n/);
  for (const secret of ['hunter2-9', 'k9-long-value', TOKEN, 'ada@corp', '\u001b'])
    expect(body).not.toContain(secret);
  // As in CommonMark, a fence ends at the first line with as many backticks or more.
  const prose = body!.replace(/^(`{3,})\w+\n[^]*?^ {0,3}\1`* *$/gm, '');
  expect([body, prose]).toEqual([
    expect.stringContaining('@octocat fixes #1'),
    expect.not.stringMatching(/@|#\d|<img/),
  ]);
});

test('what is wrong gets a sentence, and nothing is filed', async () => {
  const { github, found, file, at } = await loop();
  await found('a');
  await expect(file({ repo: 'acme' })).rejects.toThrow('owner/name');
  await expect(file({ repo: 'acme/other' })).rejects.toThrow(/404.*repository's name/);
  await expect(file({ ids: ['zz'] })).rejects.toThrow('No finding');
  await expect(file({ findings: `${at.findings}x` })).rejects.toThrow('is no folder');
  github.once(/^GET \/issues/, { status: 502, body: { message: `No way for ${TOKEN}` } });
  await expect(file()).rejects.toThrow('502 (No way for [key])');
  vi.stubEnv('GITHUB_TOKEN', 'a-wrong-token');
  await expect(file()).rejects.toThrow('401');
  vi.stubEnv('GITHUB_TOKEN', '');
  await expect(file()).rejects.toThrow('Set GITHUB_TOKEN');
  expect(actions(await file({ yes: false }))).toEqual(['would_file']);
  vi.stubEnv('GITHUB_API_URL', github.env.GITHUB_API_URL.replace('//', '//me:pw@'));
  await expect(file()).rejects.toThrow('GITHUB_API_URL');
  await found('c', { host: 'vegetables' });
  vi.stubEnv('GITHUB_API_URL', github.env.GITHUB_API_URL);
  await expect(file({ yes: false })).rejects.toThrow('holds findings of "vegetables"');
  expect(github.writes()).toEqual([]);
});
