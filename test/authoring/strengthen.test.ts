import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openLab } from '../../src/lab/api/lab.ts';
import { readEntries } from '../../src/lab/core/store/journal.ts';
import { codes, tempDir, workspace } from '../support/cli.ts';
import { BUGGY, CLEAN, diff, fixTo, SERVER, writeFiles, writeTinyCase } from '../support/fixtures.ts';
import { peakCopies } from '../support/journal.ts';

const cli = workspace();

/** Each passes the case's own checks. */
const WRONG = {
  'takes the text for a pattern': diff(
    BUGGY,
    BUGGY.replace('item.includes(wanted)', "new RegExp(wanted, 'i').test(item)"),
  ),
  'finds only the start of a word': diff(BUGGY, CLEAN.replace('includes', 'startsWith')),
};
/** It lowers the case in the caller, and words a refusal otherwise. */
const RIGHT = diff(
  SERVER,
  SERVER.replace("searchParams.get('q') ?? ''", "(searchParams.get('q') ?? '').toLowerCase()").replace(
    'not found',
    'No such page',
  ),
  'src/server.js',
);

/** The replays, suites and rounds that a job ran, in order. */
async function stepsOf(job: string): Promise<string[]> {
  const lab = await openLab(cli.home);
  const entries = await readEntries(lab, job).finally(() => lab.close());
  return entries.flatMap((entry) => {
    if (entry.type === 'record_replayed') return `${entry.copy} record`;
    const isStep = entry.type === 'phase_ended' && ['suite', 'round'].includes(entry.phase);
    return isStep ? `${entry.copy} ${entry.phase}` : [];
  });
}

test('a record refuses wrong fixes that the checks pass, and travels with the export', async () => {
  const { case: dir } = writeTinyCase(tempDir());
  const model_patch = WRONG['takes the text for a pattern'];
  const predictions = join(tempDir(), 'predictions.json');
  writeFileSync(predictions, JSON.stringify([{ instance_id: 'case', model: 'other', model_patch }]));
  expect((await cli.run(['qualify', dir])).json.reasons).toEqual([]);
  const before = await cli.run(['evaluate', dir, '--predictions', predictions, '--sandbox', 'local']);
  expect(before.json.results).toMatchObject([{ outcome: 'resolved' }]);

  const made = await cli.run(['strengthen', dir]);
  expect(made.code, made.stderr).toBe(0);
  const { scenarios, nearMisses, equivalent } = made.json;
  // The app fails for good once it has stored an item with no name, which must not end a batch.
  expect(scenarios).toBeGreaterThan(50);
  expect(equivalent.join()).not.toContain('RegExp');
  expect(nearMisses.refused).toBeGreaterThan(4);
  expect(nearMisses.made).toBe(nearMisses.refused + equivalent.length);

  // A partial fix that only the record sees is a sound probe.
  writeFileSync(join(dir, 'probes/partial-start.patch'), WRONG['finds only the start of a word']);
  const admitted = await cli.run(['qualify', dir, '--jobs', '2']);
  expect(admitted.json.reasons).toEqual([]);
  expect(await peakCopies(cli.home, admitted.json.job)).toBe(2);
  const out = join(tempDir(), 'export');
  expect((await cli.run(['export', dir, '--out', out])).code).toBe(0);
  const { certificate } = (await cli.run(['verify', out])).json;
  expect(certificate.format).toBe(2);
  expect(certificate.record).toEqual({ scenarios, copies: 7, nearMisses });

  const grade = (input) => cli.run(['grade', out, '-', '--sandbox', 'local'], { input });
  const after = await cli.run(['evaluation', 'regrade', before.json.id, dir, '--sandbox', 'local']);
  const [{ outcome, grade: wrong }] = after.json.results;
  expect([outcome, ...wrong.reasons.map(({ code }) => code)]).toEqual(['unresolved', 'checks_fail']);
  expect(wrong.reasons[0].message).toMatch(
    /Scenario \d+ of the record differs:\n.*\/items\?[^]*should be .+, and is /,
  );
  expect((await grade(RIGHT)).json).toMatchObject({ outcome: 'resolved' });

  // Once the controls have run, a fix that the record refuses first needs nothing else.
  const fixes = tempDir();
  writeFiles(fixes, { 'wrong.patch': model_patch, 'right.patch': RIGHT });
  const several = ['wrong.patch', 'wrong.patch', 'right.patch', '--record-first', '--sandbox', 'local'];
  const { grades } = (await cli.run(['grade', out, ...several], { cwd: fixes })).json;
  expect(grades.map(({ reasons }) => reasons)).toEqual([wrong.reasons, wrong.reasons, []]);
  expect(await stepsOf(grades[1].job)).toEqual(['patched record']);
  expect(await stepsOf(grades[2].job)).toEqual([
    ...['patched record', 'patched suite'],
    ...Array(20).fill('patched round'),
  ]);

  // This fix is wrong once, on a query that only the record sends.
  const marker = JSON.stringify(join(tempDir(), 'failed'));
  const once = `if (query.includes('\\t') && !fs.existsSync(${marker})) return [fs.writeFileSync(${marker}, '')];\n  `;
  const flaky = await grade(
    diff(BUGGY, `import fs from 'node:fs';\n${CLEAN.replace('const wanted', `${once}$&`)}`),
  );
  expect([flaky.json.outcome, flaky.json.reasons[0].message]).toEqual([
    'undecided',
    expect.stringContaining('It matched when it was sent again'),
  ]);

  // The record is part of the case: right code must pass it.
  const file = join(dir, 'checks/bugwalk-record.json');
  writeFileSync(file, readFileSync(file, 'utf8').replace('"json":["pear"]', '"json":["quince"]'));
  const edited = await cli.run(['qualify', dir, '--quick']);
  expect([edited.json.verdict, ...codes(edited)]).toEqual(['rejected', 'checks_fail_without_bug']);
  expect(edited.json.reasons[0].message).toContain('[0] should be "quince", and is "pear"');
});

test('a case whose patch does not apply is refused, and nothing is written', async () => {
  const { case: dir } = writeTinyCase(tempDir(), { case: { 'bug.patch': fixTo('query') } });
  const refused = await cli.run(['strengthen', dir]);
  expect([refused.code, refused.json.error]).toEqual([2, expect.stringContaining('bug.patch')]);
  expect(() => readFileSync(join(dir, 'checks/bugwalk-record.json'))).toThrow('ENOENT');
});
