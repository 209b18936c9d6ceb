import { expect, test } from 'vitest';
import { neighbourControls, witnessesWithOtherValues } from '../../src/lab/authoring/walk/boundary-checks.ts';
import { SiteInputs } from '../../src/lab/authoring/walk/site-inputs.ts';
import { stepOf } from '../../src/lab/source/traffic/script.ts';

const view = { kind: 'value', path: ['prev'] };
const origin = { script: [stepOf('GET', '/posts?page=2&size=1')], view };

/** `seen` are the values at the site. */
function tried(query, seen, differs) {
  const values = Object.entries(seen).map(([code, value]) => [code, [value]]);
  const answers = [
    { status: 200, json: { prev: null }, headers: { 'x-bugwalk-values': btoa(JSON.stringify(values)) } },
  ];
  return {
    script: [stepOf('GET', `/posts?${query}`)],
    right: answers,
    wrong: answers,
    view: differs && view,
    origin,
  };
}

test('where a stub for the reported value would mend every witness, one with another value is added', () => {
  const known = ['2', '3'].map((page) => tried(`page=${page}&size=1`, { page, size: '1', id: 'a' }, true));
  const tries = [
    tried('page=4&size=1', { page: '4', size: '1', id: 'b' }, true),
    tried('page=2&size=9', { page: '2', size: '9', id: 'c' }, false),
    tried('page=2&size=2', { page: '2', size: '2', id: 'd' }, true),
  ];
  expect(witnessesWithOtherValues(tries, known, new Set(['id']))).toEqual([tries[2]]);
  expect(witnessesWithOtherValues(tries, [...known, tries[2]], new Set(['id']))).toEqual([]);
});

test('controls give each input of a witness another value, although their replies are alike', () => {
  const quiet = [
    'page=2',
    'page=2&size=1&x=1',
    'page=1&size=5',
    'page=2&size=5',
    'page=2&size=6',
    'page=1&size=1',
  ];
  expect(
    neighbourControls(quiet.map((query) => tried(query, {}, false))).map(({ script }) => script[0].query),
  ).toEqual([{ page: '2' }, { page: '2', size: '5' }, { page: '1', size: '1' }]);
});

test('witnesses must differ in what the site sees, unless it sees nothing of the request', () => {
  const isLike = (inputs, results) => {
    inputs.observe(results);
    return inputs.isRedundant(results[1], results[0], true);
  };
  const seeing = (...limits) => limits.map((limit, at) => tried(`limit=${limit}&n=${at}`, { limit }, true));
  expect(isLike(new SiteInputs(), seeing('0', '0', '5'))).toBe(true);
  expect(isLike(new SiteInputs(), seeing('0', '5'))).toBe(false);
  expect(isLike(new SiteInputs(), seeing('0', '0', '0'))).toBe(false);
  // A field that the first lacks is a difference too.
  const users = [tried('a=1', { pin: '1' }, true), tried('a=2', { pin: '1', user: 'ann' }, true)];
  expect(isLike(new SiteInputs(), users)).toBe(false);
  // A schema sees its own field.
  expect(isLike(new SiteInputs(['limit']), seeing('0', '0'))).toBe(true);
  expect(isLike(new SiteInputs(['limit']), seeing('0', '5'))).toBe(false);
});
