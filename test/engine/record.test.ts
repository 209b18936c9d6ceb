// The pure parts of a record. test/authoring/strengthen.test.ts makes one, and grades with it.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CaseRecord } from '../../src/contract/record.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { replyMismatch } from '../../src/lab/engine/record/compare.ts';
import { movedInTime } from '../../src/lab/engine/record/scenarios/dates.ts';
import { erasedBy } from '../../src/lab/engine/record/erased.ts';
import { RecordNoise } from '../../src/lab/engine/record/expectations.ts';
import { Fairness } from '../../src/lab/engine/record/fairness.ts';
import { nearMissCounts, recordText } from '../../src/lab/engine/record/file.ts';
import { recordedStep, scriptOfScenario } from '../../src/lab/engine/record/format.ts';
import { recordIn } from '../../src/lab/source/case/record.ts';
import { nearMissSites } from '../../src/lab/source/shape/near-misses.ts';
import { Random } from '../../src/lab/source/traffic/random.ts';
import { Flow, Fresh, stepOf } from '../../src/lab/source/traffic/script.ts';

const answer = (json, status = 200) => ({
  status,
  json,
  text: JSON.stringify(json),
  headers: { 'content-type': 'application/json' },
});
const text = (body, type) => ({ status: 200, text: body, headers: { 'content-type': type } });
const READ = stepOf('GET', '/items');

/** What a record expects after it has seen these replies: two from runs that were alike, and the rest with the clock moved. */
function expecting(replies, { noise = new RecordNoise(), isAfterWrite = true } = {}) {
  const [first, second = first, ...later] = replies;
  const seen = { step: READ, alike: [first, second], later, isAfterWrite };
  noise.learn(seen);
  const expected = JSON.parse(JSON.stringify(noise.expected(seen)));
  return (reply) => replyMismatch(expected, reply)?.part;
}

describe('a reply', () => {
  const task = { id: 7, title: 'Plan', tags: ['a', 'b'], due: null, share: 0.1 + 0.2 };
  const differs = expecting([answer(task)]);

  test.each([
    ['keys in another order', Object.fromEntries(Object.entries(task).reverse())],
    ['an added field', { ...task, owner: 'me' }],
    ['another id', { ...task, id: 9 }],
    ['a sum made in another order', { ...task, share: 0.3 }],
  ])('may have %s', (_, json) => expect(differs(answer(json))).toBeUndefined());

  test.each([
    ['title', { ...task, title: 'plan' }],
    ['tags[0]', { ...task, tags: ['b', 'a'] }],
    ['tags', { ...task, tags: ['a', 'b', 'c'] }],
    ['due', { ...task, due: undefined }],
    ['id', { ...task, id: null }],
    ['share', { ...task, share: 0.31 }],
    ['the body', [task]],
  ])('may not differ in %s', (part, json) => expect(differs(answer(json))).toBe(part));

  test('must have the same status, and must come', () => {
    expect([differs(answer(task, 201)), differs(undefined)]).toEqual(['the status', 'the status']);
  });

  test('that refuses may do so in any words and with any 4xx, but may not accept or crash', () => {
    const refusal = expecting([answer({ error: 'too long' }, 400)]);
    expect([422, 200, 500, 0].map((status) => refusal(answer({ problem: 1 }, status)))).toEqual([
      undefined,
      ...Array(3).fill('the status'),
    ]);
  });

  test('may be a whole number that is off in its last digits, but no other whole number', () => {
    expect(expecting([answer(3)])(answer(3.0000000000000004))).toBeUndefined();
    expect(expecting([answer(3e12)])(answer(3e12 + 1))).toBe('the body');
  });

  test('keeps the ids of seeded data', () => {
    expect(expecting([answer({ id: 1 })], { isAfterWrite: false })(answer({ id: 2 }))).toBe('id');
  });

  test('is compared by cells if it is CSV, and by what a person reads if it is a page', () => {
    const csv = expecting([text('a,b\r\n1,2\r\n', 'text/csv')]);
    expect([csv(text('a,b,c\n1,2,3', 'text/csv')), csv(text('a,b\n1,3', 'text/csv'))]).toEqual([
      undefined,
      'line 2, cell 2',
    ]);
    expect(csv(text('"a","b"\n"1","2"\n', 'text/csv'))).toBeUndefined();
    expect(expecting([text('a,"b,c"', 'text/csv')])(text('a,b,c', 'text/csv'))).toBe('line 1, cell 2');
    const html = (body) => text(body, 'text/html');
    const page = expecting([html('<p>Hi, A &amp; B</p><input value="x"><script>a()</script>')]);
    expect(
      page(html('<div><b>Hi</b>,\n A &#38; B</div><input value=x><input type=hidden value=7>')),
    ).toBeUndefined();
    expect(page(html('<p>Hi, A &amp; B</p><input value="y">'))).toBe("passage 1 of the page's text");
  });

  test('with a long list is compared at both ends and by its length', () => {
    const list = Array.from({ length: 50 }, (_, index) => index);
    const long = expecting([answer(list)]);
    expect(
      [list, list.with(0, 9), list.with(49, 9), list.slice(1)].map((each) => long(answer(each))),
    ).toEqual([undefined, '[0]', '[49]', 'the body']);
  });

  test('always matches what was recorded from it', () => {
    const matches = (value) => expecting([answer(value)])(answer(value)) === undefined;
    fc.assert(
      fc.property(
        fc.json().map((each) => JSON.parse(each)),
        matches,
      ),
      { seed: 18, numRuns: 300 },
    );
  });
});

describe('noise', () => {
  test('by chance in one reply is ignored in every reply of its route', () => {
    const noise = new RecordNoise();
    expecting([answer({ code: 'a1', n: 1 }), answer({ code: 'b2', n: 1 })], { noise });
    const other = expecting([answer({ code: 'c3', n: 2 })], { noise });
    expect([other(answer({ code: 'zz', n: 2 })), other(answer({ code: 'c3', n: 3 }))]).toEqual([
      undefined,
      'n',
    ]);
  });

  test('that leaves a field out of one reply lets every reply of its route lack that field', () => {
    const noise = new RecordNoise();
    expecting([answer({ code: 'a1', note: 'x' }), answer({ code: 'b2' })], { noise });
    const other = expecting([answer({ code: 'c3', note: 'y' })], { noise });
    expect([other(answer({ code: 'zz' })), other(answer({ note: 'y' }))]).toEqual([undefined, 'code']);
  });

  test('from the clock is ignored only where it showed', () => {
    const noise = new RecordNoise();
    const moved = expecting([answer({ overdue: 1 }), answer({ overdue: 1 }), answer({ overdue: 5 })], {
      noise,
    });
    expect([
      moved(answer({ overdue: 9 })),
      expecting([answer({ overdue: 1 })], { noise })(answer({ overdue: 9 })),
    ]).toEqual([undefined, 'overdue']);
  });

  test('in a time that follows the clock leaves that it must be the present', () => {
    const at = (days) => answer({ at: new Date(Date.now() + days * 86_400_000).toISOString() });
    const old = answer({ at: '2024-03-01T09:00:00Z' });
    const present = expecting([at(0), at(0), at(400)]);
    expect([present(at(0.01)), present(old)]).toEqual([undefined, 'at']);
    // A time that is only near the present by chance, or one that lies ahead, may be any.
    const fixed = at(0);
    expect([expecting([fixed, fixed, fixed])(old), expecting([at(3), at(3), at(403)])(old)]).toEqual([
      undefined,
      undefined,
    ]);
  });

  test("is assumed of the present time, tokens and this machine's addresses", () => {
    const now = new Date().toISOString();
    const differs = expecting([
      answer({
        at: now,
        day: now.slice(0, 10),
        token: 'eyJa.b.c',
        url: 'http://127.0.0.1:3000/a',
        old: '2020-01-01',
      }),
    ]);
    const later = { at: 'x', day: 'x', token: 'x', url: 'x', old: '2020-01-01' };
    expect([differs(answer(later)), differs(answer({ ...later, old: 'x' }))]).toEqual([undefined, 'old']);
  });

  test("in a list's order leaves its items to be compared", () => {
    const [a, b, c] = ['a', 'b', 'c'].map((name, id) => ({ id, name }));
    const differs = expecting([answer([a, b, c]), answer([c, a, b])]);
    expect(
      [
        [b, c, a],
        [a, b, b],
        [a, b],
      ].map((list) => differs(answer(list))),
    ).toEqual([undefined, 'the body', 'the body']);
  });
});

describe('the file', () => {
  const script = [
    { ...stepOf('POST', '/users'), body: { email: new Fresh('a@b.c'), tags: [1] } },
    { ...stepOf('GET', '/users?x=1', 2), headers: { authorization: new Flow(1, ['token'], 'Bearer ') } },
  ];
  const code = { clean: treeOf({ 'a.js': '1' }), buggy: treeOf({ 'a.js': '2' }) };
  const counts = { made: 3, refused: 2, equivalent: 1 };
  const written = recordText([[script.map((step) => recordedStep(step, { status: 200 }))]], counts, code);
  const read = (text) => recordIn(treeOf({ 'bugwalk-record.json': text }));

  test('gives back the scripts that went into it', () => {
    expect(scriptOfScenario(read(written).batches[0][0])).toMatchObject(script);
  });

  test('has counts of near misses only while its scenarios and the code are those that were tried', () => {
    expect(nearMissCounts(read(written), code)).toEqual(counts);
    expect(nearMissCounts(read(JSON.stringify(JSON.parse(written), null, 2)), code)).toEqual(counts);
    expect(nearMissCounts(read(written.replace('200', '201')), code)).toBeUndefined();
    expect(nearMissCounts(read(written), { ...code, buggy: treeOf({ 'a.js': '3' }) })).toBeUndefined();
  });

  test('is refused if it is cut short, or has no scenario', () => {
    expect(() => read(written.slice(0, -9))).toThrow(/bugwalk-record.json.* is not JSON/);
    expect(CaseRecord.safeParse({ version: 1, batches: [[]] }).success).toBe(false);
  });
});

describe('fairness', () => {
  const trees = (fixed, buggy, docs = '') => [
    treeOf({ 'a.js': fixed, 'README.md': docs }),
    treeOf({ 'a.js': buggy, 'README.md': docs }),
  ];
  const GUARD = "if (title.length > 120) throw new HttpError(400, 'The title is too long');\nsave(title);\n";

  test('a limit that the bug erases must be in the report or the docs', () => {
    expect(erasedBy(...trees(GUARD, 'save(title);\n'), '1. Send\n120. Look')).toMatchObject({
      hasLostRule: true,
      hasLostMessage: true,
      unstated: ['120'],
    });
    expect(erasedBy(...trees(GUARD, 'save(title);\n'), 'Titles may have 120 characters.').unstated).toEqual(
      [],
    );
    expect(
      erasedBy(...trees(GUARD, 'save(title);\n', 'A title has at most 120 characters.'), '').unstated,
    ).toEqual([]);
    expect(erasedBy(...trees(GUARD, 'save(title);\n', 'It runs on port 120.'), '').unstated).toEqual(['120']);
    expect(erasedBy(...trees('f(a.trim());\n', 'f(a);\n'), '')).toEqual({
      hasLostRule: false,
      hasLostMessage: false,
      unstated: [],
      names: ['trim'],
      namesOnLines: ['f', 'a', 'trim'],
    });
  });

  test('a text that keeps its words is no lost message', () => {
    expect(
      erasedBy(...trees('f(`Results for ${g(a)}`);\n', 'f(`Results for ${a}`);\n'), '').hasLostMessage,
    ).toBe(false);
  });

  test('a limit that looks like a status is a limit', () => {
    expect(erasedBy(...trees(GUARD.replace('120', '200'), 'save(title);\n'), '').unstated).toEqual(['200']);
  });

  test('with a rule gone, a fix may refuse an odd input that both clean and buggy code accept', () => {
    expect([kept({ hasLostRule: true }, '/a?n=', OK, []), kept({}, '/a?n=', OK, [])]).toEqual([false, true]);
  });

  test('with a rule gone, an input that is odd as a witness is stays where the bug shows', () => {
    const lost = { hasLostRule: true };
    expect([kept(lost, '/b?size=0.5', OK), kept(lost, '/b?size=0.5', OK, [])]).toEqual([true, false]);
  });

  test('once a batch has stored an odd value, it holds no read that the bug changes', () => {
    const write = (title) => ({ ...stepOf('POST', '/a'), body: { title } });
    const fairness = new Fairness(
      { unstated: [], names: [], namesOnLines: [] },
      [[stepOf('GET', '/a')]],
      [[write('Emma')]],
    );
    const scripts = [
      write('Kim'),
      stepOf('GET', '/a'),
      write(null),
      stepOf('GET', '/a'),
      stepOf('GET', '/b'),
    ].map((step) => [step]);
    const recorded = scripts.map(([step]) => [recordedStep(step, OK)]);
    const fair = fairness.fairParts(scripts, recorded, [[], [0], [], [0], []], []);
    expect(fair.map(({ length }) => length)).toEqual([1, 1, 1, 0, 1]);
  });

  test('with a rule gone, a fix may refuse an altered id that the app lets through', () => {
    expect(['/a/3', '/a/03', '/a/3abc'].map((url) => kept({ hasLostRule: true }, url, OK, []))).toEqual([
      true,
      false,
      false,
    ]);
  });

  test('a write that the bug changes is left out after an odd update of its row', () => {
    const update = (price) => ({ ...stepOf('PATCH', '/items/1'), body: { price } });
    const order = stepOf('POST', '/orders', 2);
    const fairness = new Fairness({ unstated: [], names: [], namesOnLines: [] }, [[order]], [[update(5)]]);
    const lengthWith = (script) =>
      fairness.fairParts([script], [script.map((step) => recordedStep(step, OK))], [[1]], []).flat().length;
    expect([lengthWith([update(7), order]), lengthWith([update(0), order])]).toEqual([2, 1]);
  });

  /** Whether the record keeps the request with no word of it in the report. */
  const kept = (erased, url, expected, affected = [0]) => {
    const step = stepOf('GET', url);
    const fairness = new Fairness(
      { hasLostRule: false, unstated: [], names: [], namesOnLines: [], ...erased },
      [[stepOf('GET', '/a?n=1.5')]],
      [[stepOf('GET', '/a?n=2')]],
    );
    const recorded = [[recordedStep(step, expected)]];
    const scripts = fairness.fairParts([[step]], recorded, [affected], [[400]]);
    return scripts.flat().length === 1 && !fairness.statements([{ scripts, recorded }]).length;
  };
  const [OK, REFUSED] = [{ status: 200 }, { refused: true }];

  test.each([
    ['an ordinary input', true, {}, '/a?n=7', OK],
    ['an odd input that right code accepts', false, {}, '/a?n=', OK],
    ['an odd input that the code still has the rule to refuse', true, {}, '/a?n=3abc', REFUSED],
    ['an odd input whose rule is gone', false, { hasLostRule: true }, '/a?n=3abc', REFUSED],
    ["an input like the checks' own, whose rule is gone", true, { hasLostRule: true }, '/a?n=2.25', REFUSED],
    [
      'an input with the fault of a witness, on another route',
      true,
      { hasLostRule: true },
      '/b?size=0.5',
      REFUSED,
    ],
    [
      'an input that had a rule of its own',
      false,
      { hasLostRule: true, names: ['n', 'size'] },
      '/a?size=0.5',
      REFUSED,
    ],
    [
      'a page, if the words of a message are gone',
      false,
      { hasLostMessage: true },
      '/a?n=7',
      { status: 200, page: {} },
    ],
    ['any input, if an erased number is stated nowhere', false, { unstated: ['120'] }, '/a?n=7', OK],
  ])('where the bug changes the reply to %s, the record keeps it: %s', (_, isKept, erased, url, expected) => {
    expect(kept(erased, url, expected)).toBe(isKept);
  });
});

test('a scenario that is moved in time keeps its span of days, and has its instants near midnight in its zone', () => {
  const script = [
    { ...stepOf('POST', '/tasks'), body: { at: '2026-03-09T12:00:00Z' } },
    stepOf('GET', '/report?from=2026-03-08&to=2026-03-10&tz=Asia/Tokyo', 2),
  ];
  const random = new Random('moved');
  const moved = Array.from({ length: 60 }, () => movedInTime(script, random));
  for (const [{ body }, { query }] of moved) {
    expect(Date.parse(query.to) - Date.parse(query.from)).toBe(2 * 86_400_000);
    expect(new Date(body.at).toLocaleTimeString('sv', { timeZone: query.tz })).toMatch(/^(22|23|00|01):/);
  }
  expect(moved.map(([, { query }]) => query.tz)).toEqual(
    expect.arrayContaining(['America/New_York', 'Asia/Kathmandu']),
  );
});

test('near misses shift the limits and drop the guards of the changed function and its constants, and spare messages', () => {
  const code = (parse) => `const MAX = 50;
const OTHER = 9;
export function page(query) {
  const size = ${parse}(query.size ?? 10);
  if (size > MAX) throw new Error('at most ' + MAX);
  return size;
}
export const other = (n) => n * OTHER;
`;
  const { inside, around } = nearMissSites(
    treeOf({ 'a.js': code('Number') }),
    treeOf({ 'a.js': code('parseInt') }),
    [],
  );
  const wrong = inside.map((site) => `${site.line} ${site.wrong}`);
  expect(wrong).toEqual(
    expect.arrayContaining([
      '1 51',
      '1 49',
      '4 parseFloat(query.size ?? 10)',
      '4 11',
      '4 (query.size)',
      '5 false',
      '5 ((size) >= (MAX))',
    ]),
  );
  expect(wrong.join()).not.toContain('at most');
  expect(around.map(({ line }) => line)).toEqual([2, 2, 8]);
});

test.each(['a.ts', 'a.mts', 'a.tsx', 'a.cjs'])('near misses are made in %s', (path) => {
  const tree = (call) => treeOf({ [path]: `export const name = (text) => text${call}.slice(0, 20);\n` });
  const { inside } = nearMissSites(tree('.trim()'), tree(''), []);
  expect(inside.map(({ wrong }) => wrong)).toEqual(expect.arrayContaining(['text.trimStart()', '21']));
});
