// Cases from bugs whose site sees nothing of the request, as in a schema.
import { expect, test } from 'vitest';
import { bodyShowing, fakedReplies } from '../../src/lab/authoring/walk/faked-replies.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { Flow, stepOf, tryParseJson } from '../../src/lab/source/traffic/script.ts';
import { look, STATUS } from '../../src/lab/source/traffic/views.ts';
import { listening } from '../support/exploring.ts';
import { walked } from '../support/walking.ts';

test.each([
  [{ kind: 'value', path: ['user', 'name'] }, 'Ann'],
  [{ kind: 'value', path: ['items', 2, 'tags'] }, ['a', 'b']],
  [{ kind: 'value', path: ['secret'] }, undefined],
  [{ kind: 'length', path: [] }, 3],
  [{ kind: 'column', path: ['items'], member: ['owner', 'id'], from: 4 }, [7, 8, 9]],
  [{ kind: 'line', line: 2, cell: 1 }, '12.50'],
])('a faked reply shows the right value of %j', (view, right) => {
  const text = bodyShowing({ view, right });
  expect(look({ status: 200, text, json: tryParseJson(text), headers: {} }, view)).toEqual(right);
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

test(
  'a limit in a schema is tied to the requests that use it, and its report gives the number',
  { tags: 'long' },
  async () => {
    const files = {
      'src/schemas.js': `const { z } = require('zod');
const Title = z.string().max(40);
exports.Note = z.object({ title: Title });
exports.Unused = z.object({ colour: z.string().max(7) });
`,
      'src/server.js': `const express = require('express');
const { Note } = require('./schemas.js');
const app = express().use(express.json());
let id = 0;
app.get('/health', (req, res) => res.json({}));
app.post('/notes', (req, res) => (Note.safeParse(req.body).success ? res.json({ id: ++id, ...req.body }) : res.sendStatus(400)));
${listening('app')}`,
    };
    const { json, textOf } = await walked(files, {}, 'src/schemas.js');
    expect(json.candidates.map(({ line, stage, dropped }) => [line, dropped ?? stage])).toEqual([
      [2, 'qualified'],
      [4, 'untied'],
    ]);
    expect(textOf('report.md')).toContain('`title` should have at most 40 characters.');
    expect(textOf('probes/stub-lab.patch')).toContain('+const Title = z.string().max(50);');
  },
);

test("a schema's lost rule that is no limit gets wrong fixes that fake replies", async () => {
  const files = {
    'src/schemas.js': `const { z } = require('zod');
exports.Guest = z.object({ name: z.string(), email: z.string().email() });
`,
    'src/server.js': `const express = require('express');
const { Guest } = require('./schemas.js');
const app = express().use(express.json());
app.get('/health', (req, res) => res.json({}));
app.post('/guests', (req, res) => (Guest.safeParse(req.body).success ? res.json(req.body) : res.sendStatus(400)));
${listening('app')}`,
  };
  const { json, textOf } = await walked(files, {}, 'src/schemas.js');
  expect(json.candidates).toMatchObject([{ shape: 'lost-format', stage: 'qualified' }]);
  const faked = (kind: string) => textOf(`probes/${kind}-lab.patch`).match(/request: \/\^POST/g);
  expect([faked('stub')?.length, faked('partial')?.length]).toEqual([1, 2]);
});
