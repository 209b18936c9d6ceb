import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readImportedAttempts } from '../../src/lab/assessment/evaluate/imported-attempts.ts';
import { readPredictions } from '../../src/lab/assessment/evaluate/predictions.ts';
import { InputError } from '../../src/lab/core/util/errors.ts';
import { tempDir } from '../support/cli.ts';
import { outcomes, qualifiedTiny } from '../support/evaluating.ts';
import { checksFile, fixTo, RIGHT_FIX, writeFiles } from '../support/fixtures.ts';

const dir = tempDir();
const saved = (content) => join(writeFiles(dir, { 'mine.jsonl': content }), 'mine.jsonl');
const row = (instance_id, model_patch, model_name_or_path = 'm') => ({
  instance_id,
  model_name_or_path,
  model_patch,
});
const lines = (...rows) => rows.map((each) => `${JSON.stringify(each)}\n`).join('');
const read = async (content) =>
  (await readPredictions(saved(content))).map(({ task, solver, patch }) => [task, solver, String(patch)]);

describe('a predictions file', () => {
  const rows = [row('a', 'é\r\n\u2028'), row('b', null)];
  test.each(
    Object.entries({
      lines: lines(...rows),
      'a list': JSON.stringify(rows, null, 2),
      'an object by id': JSON.stringify({ a: rows[0], b: { ...rows[1], instance_id: undefined } }, null, 2),
      'an object on one line': JSON.stringify({ a: rows[0], b: rows[1] }),
      'pretty-printed rows': rows
        .map((each) => JSON.stringify({ about: { n: [{}] }, ...each }, null, 2))
        .join('\n'),
      'rows with no indentation': rows
        .map((each) => JSON.stringify({ about: [{}], ...each }, null, 1).replace(/^ +/gm, ''))
        .join(''),
      'CRLF, a mark and empty lines': `\ufeff\r\n${lines(...rows).replaceAll('\n', '\r\n\r\n')}`,
      'UTF-16': Buffer.from(`\ufeff${lines(...rows)}`, 'utf16le'),
    }),
  )('reads as %s', async (_, content) =>
    expect(await read(content)).toEqual([
      ['a', 'm', 'é\r\n\u2028'],
      ['b', 'm', ''],
    ]),
  );

  test('keeps the bytes that Python could not decode', async () => {
    const [{ patch }] = await readPredictions(saved(lines(row('a', 'caf\udce9 💩'))));
    expect(patch).toEqual(Buffer.concat([Buffer.from('café ', 'latin1'), Buffer.from('💩')]));
  });

  test.each([
    ['\n', 'holds no prediction'],
    ['\n{"instance_id": "b", "model_pa', 'line 2, is not JSON: it is cut short'],
    [lines({ instance_id: 'b', patch: '' }), 'line 1, is malformed at "model_patch"'],
  ])('with no good row is refused with its fault (%#)', (content, why) =>
    expect(read(content)).rejects.toThrow(why),
  );

  test('names its solver by `model` too', async () => {
    const by = (model) => ({ instance_id: 'a', model, model_patch: '' });
    expect((await read(lines(by('one'), by('two')))).map(([, solver]) => solver)).toEqual(['one', 'two']);
  });

  /** Each case's patch, or how it counts without one. */
  async function counted(content) {
    const warnings = [];
    const cases = ['a', 'b', 'c'].map((id) => ({ id, name: id }));
    const given = await readImportedAttempts(
      { predictions: [saved(content)], harbor: [] },
      cases,
      [],
      (text) => warnings.push(text),
    );
    const counts = given.map(
      ({ task, patch, isMissing }) => `${task} ${patch ?? (isMissing ? 'unresolved' : 'error')}`,
    );
    return [counts.sort(), warnings.join('\n')];
  }
  const [a, b, c] = ['a', 'b', 'c'].map((id) => row(id, '{é"'));

  test.each([
    [
      lines({ instance_id: 'b', model_name_or_path: 'm' }),
      'b unresolved',
      'line 2, is malformed at "model_patch"',
    ],
    [lines({ instance_id: 'other', model_name_or_path: 'x' }, b), 'b {é"', 'line 2, is malformed'],
    [`Traceback {\n${lines(7, b)}`, 'b {é"', 'line 2, is not JSON'],
    [`${lines(b).slice(0, -5)}\n`, 'b error', 'line 2, is not JSON'],
    [Buffer.from(lines(b), 'latin1'), 'b {é"', ''],
  ])('has its other rows read as they are beside a bad one (%#)', async (bad, counts, warning) =>
    expect(await counted(Buffer.concat([lines(a), bad, lines(c)].map((part) => Buffer.from(part))))).toEqual([
      ['a {é"', counts, 'c {é"'],
      expect.stringContaining(warning),
    ]),
  );

  test.each([
    lines(a, b, c),
    JSON.stringify([a, b, c]),
    JSON.stringify([a, b, c], null, 2),
    JSON.stringify({ a, b, c }),
    JSON.stringify({ a, b, c }, null, 4),
    [a, b, c].map((each) => JSON.stringify(each, null, 2)).join('\n'),
  ])('that is cut gives its whole rows, and holds the rest against nobody (%#)', async (whole) => {
    for (const cut of [whole.lastIndexOf('"b"') - 4, whole.lastIndexOf('"b"') + 30])
      expect(await counted(whole.slice(0, cut))).toEqual([
        ['a {é"', 'b error', 'c error'],
        expect.stringContaining('is cut short'),
      ]);
  });

  test('is read or refused, whatever JSON it holds', () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(fc.oneof(fc.jsonValue(), fc.constantFrom(...rows)), { maxLength: 3 }),
        (values) =>
          read(lines(...values)).then(
            (given) => given.every(([task]) => ['a', 'b'].includes(task)),
            (error) => error instanceof InputError,
          ),
      ),
      { seed: 8, numRuns: 200 },
    ));

  test('gains nothing by leaving a case out, and is told of one that is not there', async () => {
    const cases = ['a', 'b'].map((id) => ({ id, name: `case ${id}` }));
    const warnings = [];
    const givenBy = (...some) =>
      readImportedAttempts({ predictions: [saved(lines(...some))], harbor: [] }, cases, ['m'], (text) =>
        warnings.push(text),
      );
    expect(await givenBy(row('case a', 'x'), row('z', 'x'))).toMatchObject([
      { task: 'a', solver: 'm (predictions)' },
      { task: 'b', solver: 'm (predictions)', isMissing: true },
    ]);
    expect(warnings).toEqual([expect.stringContaining('"z"'), expect.stringContaining('unresolved: 1 case')]);
    await expect(givenBy(row('z', 'x'))).rejects.toThrow('has nothing for these cases');
  });
});

test(
  'a patch that only passes weak checks becomes a probe, and fails once they are mended',
  { tags: 'long' },
  async () => {
    const { lab, kase } = await qualifiedTiny();
    const local = ['--sandbox', 'local', '--jobs', '1'];
    const memorised = fixTo("({ PEAR: 'pear', Plum: 'plum' })[query] ?? query.trim()");
    const name = '=cmd|"x"';
    const file = saved(
      lines(
        row('case', memorised, name),
        row('case', RIGHT_FIX, name),
        row('case', '', name),
        row('case', 'words', name),
      ),
    );
    const first = await lab.run(['evaluate', kase, '--predictions', file, ...local]);
    const { id } = first.json;
    const graded = (...some) => some.map((outcome) => `${name} ${outcome} submitted`);
    expect(outcomes(first)).toEqual(graded('resolved', 'resolved', 'unresolved', 'unresolved'));
    expect(first.json.byCase[0].passAt.map(({ value }) => value.toFixed(3))).toEqual([
      '0.500',
      '0.833',
      '1.000',
      '1.000',
    ]);
    expect((await lab.run(['evaluation', 'probe', id, '3'])).json.error).toContain(
      'it ended with empty_patch',
    );

    expect((await lab.run(['evaluation', 'probe', id.slice(0, 8), '1', '--as', 'stub'])).json.kind).toBe(
      'stub',
    );
    const more =
      "test('finds mixed case', async ({ request }) => expect(await find(request, 'aPPle'), 'matches in any case').toEqual(['apple']));";
    writeFileSync(join(kase, 'checks/search.spec.ts'), checksFile(more));
    const caseFile = join(kase, 'case.yaml');
    writeFileSync(
      caseFile,
      `${readFileSync(caseFile, 'utf8')}  - { check: finds mixed case, fails_with: matches in any case }\n`,
    );
    const admitted = await lab.run(['qualify', kase, ...local]);
    expect(admitted.json.verdict, admitted.stdout).toBe('qualified');

    const again = await lab.run(['evaluation', 'regrade', id, kase, ...local]);
    expect(outcomes(again)).toEqual(graded('unresolved', 'resolved', 'unresolved', 'unresolved'));
    expect(again.json.warnings).toEqual(['Attempt 1 was resolved, and unresolved when it was graded again.']);
    expect((await lab.run(['evaluation', 'regrade', id, '--out', 'x'])).json.error).toContain(
      'takes no --out',
    );
    expect(again.json.cases[0].id).not.toBe(first.json.cases[0].id);
    const { stdout } = await lab.start(['evaluation', id, '--csv', 'attempts']).done;
    expect(stdout.split('\n')[1]).toMatch(/^1,"'=cmd\|""x""","case",.*"unresolved","checks_fail"/);
  },
);
