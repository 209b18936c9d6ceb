// Each kind of lane wins a race on the tiny host, in Docker.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { tempDir, workspace } from '../support/cli.ts';
import { smallAgent, withModels } from '../support/evaluating.ts';
import { hostFiles, writeFiles } from '../support/fixtures.ts';
import { endings, racing } from '../support/race.ts';
import { containersOf, noEngine } from '../support/sandbox.ts';
import { saveProbes, TINY, TINY_PROBES, TINY_SPEC, verdict, write } from '../support/scripts.ts';

test.skipIf(noEngine())(
  'the walk wins a race, and only its referee is called',
  { tags: 'long' },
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

test.skipIf(noEngine())(
  'a command-line agent is a lane: it gets advice, keeps its files, and wins',
  { tags: 'long' },
  async () => {
    const host = writeFiles(tempDir(), hostFiles());
    const dir = writeFiles(tempDir(), { 'spec.yaml': stringify({ version: 1, host, ...TINY_SPEC }) });
    const { 'case/case.yaml': file, ...allButOne } = TINY;
    const tasks = [];
    const model = {
      *author(task) {
        yield write(tasks.push(task) === 1 ? allButOne : { 'case/case.yaml': file });
      },
      probes: () => saveProbes(TINY_PROBES),
    };
    const { run, provider } = await withModels(workspace(), { model }, { small: smallAgent() });
    const raced = await run(
      'race',
      join(dir, 'spec.yaml'),
      '--model',
      'small:model',
      '--budget',
      '1',
      '--out',
      join(dir, 'case'),
    );
    expect(endings(raced), raced.stderr).toEqual({ 'small:model': 'won' });
    expect(tasks.map((task) => /Try 1 was refused.*case\.yaml/s.test(task))).toEqual([false, true]);
    expect(raced.json.settledUsd).toBeCloseTo(provider.requests.length * 0.00014, 6);
  },
);
