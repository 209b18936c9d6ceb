import { expect, test } from 'vitest';
import { withInput } from '../../src/lab/assessment/hunt/attacks.ts';
import { createSeveral } from '../../src/lab/assessment/hunt/properties.ts';
import { withAgain } from '../../src/lab/assessment/hunt/suspect.ts';
import { Fresh, stepOf } from '../../src/lab/source/traffic/script.ts';

const post = { ...stepOf('POST', '/tasks?a=1'), body: { title: new Fresh('Dig'), tags: ['x', 'y'] } };

test('one input is set or left out, and a unique text stays unique unless it is blank', () => {
  expect(withInput(post, ['body', 'title'], 'odd').body.title).toStrictEqual(new Fresh('odd'));
  expect(withInput(post, ['body', 'title'], ' ').body.title).toBe(' ');
  expect(withInput(post, ['body', 'tags', 1], undefined).body.tags).toEqual(['x', null]);
  expect(withInput(post, ['query', 'a'], undefined)).toStrictEqual({ ...post, query: {} });
});

test('a repeated write has a new id and new unique texts, and a repeated read asks for the same', () => {
  const script = createSeveral({ create: [post] }, 'title');
  expect(script.map(({ id }) => id)).toEqual([1, 2, 3, 4, 5, 6, 7]);
  expect(new Set(script.map(({ body }) => body.title.numbered(1))).size).toBe(7);
  const read = { ...stepOf('GET', '/tasks', 2), query: { title: new Fresh('Dig') } };
  expect(withAgain([post, read], read).at(-1)).toEqual({ ...read, id: 3 });
});
