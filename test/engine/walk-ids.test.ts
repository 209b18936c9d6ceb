// Bugs that show only with an id that nothing has, or beside other data.
import { expect, test } from 'vitest';
import { z } from 'zod';
import { routeControls } from '../../src/lab/authoring/walk/stabilise-checks.ts';
import { ofLengths, unknownId } from '../../src/lab/source/traffic/edges.ts';
import { Random } from '../../src/lab/source/traffic/random.ts';
import { Flow, stepOf } from '../../src/lab/source/traffic/script.ts';
import { listening } from '../support/exploring.ts';
import { walked } from '../support/walking.ts';

test('an unknown id has the form of the known one', () => {
  const other = (id) => unknownId(id, new Random('1'));
  expect(other(7)).toMatch(/^9\d{3}$/);
  expect(other('5ebac534954b54139806c112')).toMatch(/^0{21}\d{3}$/);
  expect(z.uuid().safeParse(other('3f2b8c1e-77aa-4c0d-9e11-5b6a7c8d9e0f')).success).toBe(true);
  expect(other('my-first-post')).toBeUndefined();
});

test('a text is tried on both sides of a length, and keeps its end', () => {
  expect(ofLengths('secret12', [8])).toEqual(['ecret12', 'secret12', 'asecret12']);
});

test('a control reads back what the faulty write was about, and not only a thing beside it', () => {
  const about = (method, id, made) => ({
    ...stepOf(method, '/notes', id),
    path: ['notes', new Flow(made, ['id'])],
  });
  const [first, second] = [1, 2].map((id) => stepOf('POST', '/notes', id));
  const beside = [first, second, about('PATCH', 3, 1), about('GET', 4, 2)];
  const patch = (done) => [
    { ...first, body: { done: false } },
    { ...about('PATCH', 3, 1), body: { done } },
  ];
  const leads = [beside, [first, about('GET', 2, 1)], patch(false), patch(true)].map((script) => ({
    script,
    status: 200,
    reach: new Map([[7, [3]]]),
  }));
  const controls = routeControls(leads, [7]).map(({ script }) => script);
  expect(controls[0]).toEqual([...patch(true), about('GET', 4, 1)]);
  expect(controls).not.toContain(beside);
});

test(
  'a delete that has lost its condition gets a report that holds on a fresh install',
  { tags: 'long' },
  async () => {
    const files = {
      'src/table.js': `let rows = [];
let last = 0;
exports.insert = (text) => (rows.push({ id: ++last, text }), rows.at(-1));
exports.get = (id) => rows.find((row) => row.id === id);
exports.select = (chosen = rows) => ({
  where: (id) => exports.select(chosen.filter((row) => row.id === id)),
  delete: () => ((rows = rows.filter((row) => !chosen.includes(row))), chosen.length),
});
`,
      'src/remove.js': `const table = require('./table.js');
exports.remove = (req, res) => res.location(req.path).sendStatus(table.select().where(+req.params.id).delete() ? 204 : 404);
`,
      'src/server.js': `const express = require('express');
const table = require('./table.js');
const { remove } = require('./remove.js');
const app = express().use(express.json());
app.get('/health', (req, res) => res.json({}));
app.post('/notes', (req, res) => res.json(table.insert(req.body?.text)));
app.get('/notes/:id', (req, res) => (table.get(+req.params.id) ? res.json(table.get(+req.params.id)) : res.sendStatus(404)));
app.delete('/notes/:id', remove);
${listening('app')}`,
    };
    const { json, textOf } = await walked(files, {}, 'src/remove.js');
    expect(json.cases).toMatchObject([{ shape: 'orm-lost-where' }]);
    expect(textOf('report.md')).toMatch(/POST \/notes[^]*DELETE \/notes\//);
  },
);
