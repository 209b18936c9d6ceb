// Whole hunts on apps with known faults, and on the same apps mended.
import { expect, test } from 'vitest';
import { FindingsFolder } from '../../src/lab/assessment/hunt/findings/folder.ts';
import { findServer } from '../../src/lab/core/toolchain/servers.ts';
import { lacking, tempDir, workspace } from '../support/cli.ts';
import { ALL_FAULTS, FAULTS, wordsOf, writeFaulty } from '../support/faulty.ts';
import { writeFiles } from '../support/fixtures.ts';
import { notesApp } from '../support/notes-app.ts';

async function hunt(app, minutes, ...flags) {
  const lab = workspace();
  const { json, stderr } = await lab.run(['hunt', app, '--minutes', `${minutes}`, ...flags]);
  expect(json.outcome, stderr).toBe('complete');
  expect(json.methods.filter(({ ran }) => !ran)).toEqual([]);
  console.log(stderr, json.methods, json.unconfirmed, `${json.ms} ms`);
  return new FindingsFolder({ dir: lab.home }, json.host).all();
}

test(
  'ten minutes find ten or more of twelve faults, each once, and nothing else',
  { tags: 'long' },
  async () => {
    const findings = await hunt(writeFaulty(tempDir()), 10);
    const names = findings.map(
      (finding) => FAULTS.find(({ pattern }) => pattern.test(wordsOf(finding)))?.name ?? finding.title,
    );
    expect(names.filter((name) => !ALL_FAULTS.includes(name))).toEqual([]);
    expect(names).toEqual([...new Set(names)]);
    expect(names.length).toBeGreaterThanOrEqual(10);
  },
);

test('ten minutes find nothing on the mended app', { tags: 'long' }, async () => {
  expect(await hunt(writeFaulty(tempDir(), ALL_FAULTS), 10)).toEqual([]);
});

test.skipIf(lacking('PostgreSQL', await findServer('postgres'))).each([
  [
    false,
    [
      'hang GET /tags',
      'lost_write overlap of changes',
      'no_recovery kill the database',
      'pages GET /notes',
      'read_back update @ /tags',
      'sql GET /notes',
    ],
  ],
  [true, []],
])('on PostgreSQL, sound %s', { tags: 'long' }, async (sound, expected) => {
  const findings = await hunt(
    writeFiles(tempDir(), notesApp(sound)),
    sound ? 3 : 6,
    '--only',
    'fuzz',
    'properties',
    'chaos',
  );
  expect(findings.map(({ errorSignature }) => errorSignature).sort()).toEqual(expected);
});
