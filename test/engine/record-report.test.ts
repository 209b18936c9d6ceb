// What a record adds to a report, and what it may then demand.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Fairness } from '../../src/lab/engine/record/fairness.ts';
import { recordedStep } from '../../src/lab/engine/record/format.ts';
import { withAdditions, withoutAdditions } from '../../src/lab/engine/record/report-additions.ts';
import { stepOf } from '../../src/lab/source/traffic/script.ts';

const [OK, REFUSED] = [{ status: 200 }, { refused: true }];
const update = (body) => ({ ...stepOf('PATCH', '/coupons/1'), body: { uses: 5, note: 'Spring', ...body } });

/** Judges requests to an app whose bug dropped a rule. Each is given as its body, its clean reply, whether the bug changes that, and a refusal's status. */
function judged(requests, witness = update({ uses: 0 })) {
  const fairness = new Fairness(
    { hasLostRule: true, unstated: [], names: [], namesOnLines: ['uses'] },
    [[witness]],
    [[update()]],
  );
  const scripts = requests.map(([body]) => [update(body)]);
  const recorded = requests.map(([body, expected]) => [recordedStep(update(body), expected)]);
  const affected = requests.map(([, , isAffected]) => (isAffected ? [0] : []));
  const fair = fairness.fairParts(
    scripts,
    recorded,
    affected,
    requests.map(([, , , status = 400]) => [status]),
  );
  return { kept: fair.map(({ length }) => length), said: fairness.statements([{ scripts: fair, recorded }]) };
}

test('an odd value is demanded only if the report gives it', () => {
  const { kept, said } = judged([
    [{ uses: -1 }, REFUSED, true],
    [{ uses: false }, REFUSED, true],
    [{ uses: null }, OK, false],
    [{ uses: '5' }, OK, false],
    [{ uses: 'x'.repeat(50) }, REFUSED, true],
    [{ uses: -1, note: 7 }, REFUSED, true],
    [{ uses: -2 }, REFUSED, true, 409],
  ]);
  expect(kept).toEqual([1, 1, 1, 0, 0, 0, 0]);
  expect(said).toEqual([
    '`PATCH /coupons/:id` should refuse `uses` as `-1` or `false`.',
    '`PATCH /coupons/:id` should still accept `uses` as `null`.',
  ]);
});

test('past the values that a report has room for, no more are demanded', () => {
  const { kept, said } = judged(Array.from({ length: 9 }, (_, at) => [{ uses: -1 - at }, REFUSED, true]));
  expect(kept).toEqual([1, 1, 1, 1, 1, 1, 0, 0, 0]);
  expect(said.join().match(/`-\d`/g)).toHaveLength(6);
});

test('an input that the lost rule was not about must stay as it is, and needs no word', () => {
  expect(judged([[{ note: '' }, OK, false]])).toEqual({ kept: [1], said: [] });
});

test('an input that is odd in a witness by chance gets no word', () => {
  expect(judged([[{ note: null }, OK, false]], update({ uses: 0, note: '' }))).toEqual({
    kept: [0],
    said: [],
  });
});

test('if the bug is about the state of the data, no value is blamed for a refusal', () => {
  expect(judged([[{ note: '' }, REFUSED, true]], update())).toEqual({ kept: [0], said: [] });
});

test('a report gets only the routes that it does not name', () => {
  const routes = ['GET /items', 'GET /items/:id'];
  expect(withAdditions('# GET /items/:id is wrong\n', routes, routes, [])).toBe(
    '# GET /items/:id is wrong\n\nThe fault also shows in the replies to `GET /items`.\n',
  );
});

test("a paragraph that an author has edited stays, and the lab's own goes wherever it stands", () => {
  const edited = '# Title\n\nThe fault also shows in the replies to `GET /a`, but only with `sort=due`.\n';
  expect(withoutAdditions(edited)).toBe(edited);
  expect(withoutAdditions(`${withAdditions('# Title', ['GET /a'], [], [])}\nMore.\n`)).toBe(
    '# Title\n\nMore.\n',
  );
});

test("a later record's additions replace an earlier one's, and the author's text stays", () => {
  const keeps = (text, routes, values) => {
    const report = `${text.trimEnd()}\n`;
    return withoutAdditions(withAdditions(report, routes, [], values)) === report;
  };
  const values = fc.subarray(['`GET /a` should refuse `n` as `"x"`.', '`GET /a` should refuse `m` as `0`.']);
  const text = fc.array(fc.constantFrom('# Title', '- `a`.', '', 'Words.'), { minLength: 1 });
  fc.assert(
    fc.property(
      text.map((lines) => lines.join('\n')),
      fc.subarray(['GET /a', 'POST /b']),
      values,
      keeps,
    ),
    { seed: 18 },
  );
});
