// What a walked report says: its title, what sets the bug off, and what the bug erased.
import { describe, expect, test } from 'vitest';
import { erasedFacts } from '../../src/lab/authoring/walk/report/erased-facts.ts';
import { findTrigger, oddness } from '../../src/lab/authoring/walk/report/trigger.ts';
import { walkedReport } from '../../src/lab/authoring/walk/report/write-report.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { erasedBy } from '../../src/lab/engine/record/erased.ts';
import { stepOf } from '../../src/lab/source/traffic/script.ts';

const gets = (...queries: string[]) => queries.map((query) => [stepOf('GET', `/a?${query}`)]);

test.each([
  [['q=PEAR', 'q=Plum&n=2'], ['q=pear', 'q=XYZ'], 'q has capital letters'],
  [['q=+Pear', 'q=Plum+'], ['q=Pear'], 'q begins or ends with a space'],
  [['n=-1', 'n=0'], ['n=2'], 'n is 0 or negative'],
  [['tz=Asia/Tokyo', 'tz=America/Lima'], ['tz=UTC'], 'tz is a zone other than UTC'],
  [['q=a', 'q=b'], ['q=a&n=5'], 'n is left out'],
  [['q=a', 'q=b'], ['q=a&tag=x'], undefined],
  [['q=+&r=a', 'q=a&r=++'], ['q=a&r=b'], 'q is empty or only spaces'],
  [['q=PEAR', 'q=PLUM'], ['q=APPLE'], undefined],
  [['q=PEAR&r=A', 'q=PLUM&r=B'], ['q=pear&r=a'], undefined],
])('the bug shows for %j and not for %j: %s', (affected, unaffected, words) => {
  const trigger = findTrigger(gets(...affected), gets(...unaffected), 'const { q, n } = query;');
  expect(trigger && `${trigger.name} ${trigger.trait}`).toBe(words);
});

test('that an input is given is no trigger if the app merely refuses a request without it', () => {
  const [affected, unaffected] = [gets('n=400', 'n=900'), gets('', 'n=5')];
  expect(findTrigger(affected, unaffected, 'n', gets('n=5'))).toBeUndefined();
  expect(findTrigger(affected, unaffected, 'n', gets(''))).toMatchObject({ name: 'n', trait: 'is given' });
});

test('a trait of one item is not said of the whole list', () => {
  const posts = (...lists) => lists.map((tags) => [{ ...stepOf('POST', '/a'), body: { tags } }]);
  const trigger = findTrigger(posts(['a', ' '], ['', 'b']), posts(['a']), '');
  const check = {
    script: posts([])[0],
    run: 1,
    expected: [{ view: { kind: 'status' }, right: 400 }],
    bug: { wrong: 200 },
  };
  expect(walkedReport([{ check, trigger, rules: [] }]).title).toContain('when an item of tags is empty');
});

test('a plain value is more ordinary than an edge, and that than a value which nobody types', () => {
  const ranks = gets('n=25&q=Big+plan', 'n=0', 'n=-1', 'n=1.5').map(oddness);
  expect(ranks).toEqual([...new Set(ranks)].sort());
});

test.each([
  [{ kind: 'value', path: ['2026-03-09'] }, [3, 2], 'gives the wrong figures'],
  [{ kind: 'value', path: ['counts', '2026-03-09'] }, [undefined, 2], 'gives the wrong counts'],
  [{ kind: 'value', path: ['task', 'due'] }, ['x', undefined], 'leaves out due'],
  [
    { kind: 'column', path: ['books'], member: ['copies'] },
    [
      [1, 2],
      [1, 0],
    ],
    'gives the wrong copies',
  ],
  [{ kind: 'column', path: ['books'], member: ['title'] }, [['a'], ['b']], 'gives the wrong books'],
  [{ kind: 'length', path: ['books'] }, [3, 5], 'gives too many books'],
])('a title names %j as a user would', (view, [right, wrong], words) => {
  const check = { script: [stepOf('GET', '/report')], run: 1, expected: [{ view, right }], bug: { wrong } };
  const trigger = { name: 'tz', trait: 'is given' };
  expect(walkedReport([{ check, trigger, rules: [] }]).title).toBe(`GET /report ${words} when tz is given`);
});

describe('what a bug erased', () => {
  const stated = (right: string, wrong: string, witnesses = []) => {
    const [clean, buggy] = [right, wrong].map((code) => treeOf({ 'a.js': `${code}\nrun();\n` }));
    const facts = erasedFacts(erasedBy(clean, buggy, '').unstated, clean, buggy, witnesses).join(' ');
    return { facts, unstated: erasedBy(clean, buggy, facts).unstated };
  };

  test.each([
    [
      'if (title.length > 5) fail();',
      '',
      gets('title=abcdef&n=1', 'title=abcdefgh&n=9'),
      '`title` should have at most 5 characters.',
    ],
    ['const MIN = 18;\nif (age < MIN) fail();', '', gets('age=17', 'age=2'), '`age` should be at least 18.'],
    [
      'if (n >= 100) fail();',
      '',
      gets('n=100', 'n=200'),
      '`n` should be at most 99, with 100 itself on the wrong side.',
    ],
    [
      'if (password.length < 8) fail();',
      '',
      gets('email=ann@example.com&password=abc'),
      '`password` should have at least 8 characters.',
    ],
    ['if (text.length < 8) fail();', '', gets('email=ann@example.com&password=abc'), 'The limit is 8.'],
    ['if (days(a, b) > 366) fail();', '', gets('a=1&b=2'), 'The limit is 366.'],
    ['f(size ?? 20);', 'f(size);', [], 'The default should be `20`.'],
    ["f(sort || 'newest');", 'f(sort);', [], 'The default should be `newest`.'],
    ['f(Math.min(g(n), 1_000));', 'f(g(n));', [], 'Anything above 1000 should count as 1000.'],
    ['f(list.slice(0, 10));', 'f(list);', [], 'Only the first 10 should be kept.'],
    ["if (!['low', 'high'].includes(a)) fail();", '', [], "The values in question are `['low', 'high']`."],
    ["f(a.replace(/\\s+/g, '-'));", 'f(a);', [], 'Each run of white space should become `"-"`.'],
    ["f(a.replace(/\\p{M}/gu, ''));", 'f(a);', [], 'Accents should be left out.'],
    ["f(a.replace(/#.*/, ''));", 'f(a);', [], 'Text that matches `/#.*/` should be left out.'],
    [
      'if (!/^[a-z]+$/.test(a)) fail();',
      '',
      [],
      'What counts here is whether the text matches `/^[a-z]+$/`.',
    ],
  ])('is stated: %s', (right, wrong, witnesses, facts) => {
    expect(stated(right, wrong, witnesses)).toEqual({ facts, unstated: [] });
  });

  test('is not guessed at where its role is unclear', () => {
    expect(stated('f(a * 37);', 'f(a);')).toEqual({ facts: '', unstated: ['37'] });
  });
});
