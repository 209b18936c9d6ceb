// Wrong fixes for bugs whose site sees nothing of the request.
import { expect, test } from 'vitest';
import { Flow, parseJson, stepOf } from '../src/lab/traffic/script.ts';
import { look, STATUS } from '../src/lab/traffic/views.ts';
import { treeOf } from '../src/lab/tree/tree.ts';
import { bodyShowing, fakedReplies } from '../src/lab/walk/faked-replies.ts';

test.each([
  [{ kind: 'value', path: ['user', 'name'] }, 'Ann'],
  [{ kind: 'value', path: ['items', 2, 'tags'] }, ['a', 'b']],
  [{ kind: 'value', path: ['secret'] }, undefined],
  [{ kind: 'length', path: [] }, 3],
  [{ kind: 'column', path: ['items'], member: ['owner', 'id'], from: 4 }, [7, 8, 9]],
  [{ kind: 'line', line: 2, cell: 1 }, '12.50'],
])('a faked reply shows the right value of %j', (view, right) => {
  const text = bodyShowing({ view, right });
  expect(look({ status: 200, text, json: parseJson(text), headers: {} }, view)).toEqual(right);
});

test('no reply is faked where another check sends the same request', () => {
  const check = (step) => ({
    script: [step],
    run: 1,
    statuses: [404],
    expected: [{ view: STATUS, right: 404 }],
  });
  const [a, b, c] = ['/notes/7', '/notes/8', '/notes/9'].map((url) => check(stepOf('GET', url)));
  const carried = check({ ...stepOf('GET', '/'), path: ['notes', new Flow(1, ['id'])] });
  const tree = treeOf({ 'a.js': '' });
  expect(fakedReplies(tree, 'a.js', [a, b, c], [a, b, c])).toBeDefined();
  expect(fakedReplies(tree, 'a.js', [a, b, c], [a, b, c, { ...a }])).toBeUndefined();
  expect(fakedReplies(tree, 'a.js', [carried, b, c], [carried, b, c])).toBeUndefined();
});
