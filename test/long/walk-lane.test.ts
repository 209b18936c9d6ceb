// The walk as a lane of a race, on the tiny host in Docker.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempDir, workspace } from '../support/cli.ts';
import { hostFiles, writeFiles } from '../support/fixtures.ts';
import { endings, racing } from '../support/race.ts';
import { containersOf, noEngine } from '../support/sandbox.ts';
import { TINY_SPEC, verdict } from '../support/scripts.ts';

test.skipIf(noEngine())(
  'the walk wins a race, and only its referee is called',
  { timeout: 900_000 },
  async () => {
    const lab = workspace();
    const idle = {
      *author() {
        yield { content: 'I would rather not.' };
      },
      *referee(question) {
        const sent = [...question.matchAll(/\?q=(\S*)/g)].map(([, query]) => decodeURIComponent(query));
        yield verdict(sent.every((query) => /[A-Z]/.test(query)) ? 'yes' : 'no');
      },
    };
    const { race, provider } = await racing(
      lab,
      { idle },
      { host: writeFiles(tempDir(), hostFiles()), ...TINY_SPEC },
    );
    const ended = await race('--budget', '2', '--walk');
    expect(endings(ended), ended.stderr).toEqual({ idle: 'gave_up', walk: 'won' });
    expect(provider.sentTo('probes')).toEqual([]);
    expect(provider.sentTo('referee')).toHaveLength(ended.json.lanes[1].tries.length);
    expect(readFileSync(join(ended.json.case, 'bug.patch'), 'utf8')).toContain(
      '+  const wanted = query.trim();',
    );
    expect(readdirSync(join(ended.json.case, 'probes'))).toContain('stub-lab.patch');

    const out = join(tempDir(), 'export');
    await lab.run(['export', ended.json.case, '--out', out]);
    expect((await lab.run(['verify', out])).json.ok).toBe(true);
    expect(await containersOf(lab.home)).toEqual([]);
  },
);
