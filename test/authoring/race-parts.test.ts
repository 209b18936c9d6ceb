import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ContextWindow, jsonBytes } from '../../src/lab/agents/agent/window.ts';
import { eachHunkUndone } from '../../src/lab/authoring/race/hunks.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { differingExchanges } from '../../src/lab/engine/checks/differing-exchanges.ts';
import { newLintErrors } from '../../src/lab/engine/suite/lint.ts';

const text = fc
  .tuple(fc.constantFrom('a', '🍐', '"\n'), fc.nat(6000))
  .map(([piece, count]) => piece.repeat(count));

test('however long the transcript, what is sent fits, and keeps the task, the advice and whole turns', () => {
  const turns = fc.array(fc.array(fc.tuple(text, text), { minLength: 1, maxLength: 3 }), { maxLength: 25 });
  fc.assert(
    fc.property(turns, fc.integer({ min: 8000, max: 60_000 }), (all, room) => {
      const window = new ContextWindow('system', 'the task');
      window.add({ role: 'user', content: 'the advice' }, true);
      for (const [turn, calls] of all.entries()) {
        const id = (index) => `${turn}.${index}`;
        const toolCalls = calls.map(([command], index) => ({
          id: id(index),
          name: 'bash',
          arguments: JSON.stringify({ command }),
        }));
        window.add({ role: 'assistant', content: '', toolCalls });
        calls.forEach(([, content], index) => window.add({ role: 'tool', callId: id(index), content }));

        const sent = window.fit(room);
        expect(jsonBytes(sent)).toBeLessThanOrEqual(room);
        expect(sent[1].content).toMatch(/^the task[^]*the advice/);
        const asked = sent.flatMap(({ toolCalls = [] }) => toolCalls.map((each) => each.id));
        expect(sent.flatMap(({ callId }) => callId ?? [])).toEqual(asked);
        expect(asked.at(-1)).toBe(id(calls.length - 1));
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('each hunk is undone alone, byte for byte', () => {
  const file = (first, last) => Buffer.from(`${first}\r\n${'caf\xe9\r\n'.repeat(9)}${last}`, 'latin1');
  const undone = eachHunkUndone(treeOf({ a: file(1, 2) }), treeOf({ a: file('x', 'y'), added: '' }));
  expect(undone).toEqual([
    treeOf({ a: file(1, 'y'), added: '' }),
    treeOf({ a: file('x', 2), added: '' }),
    treeOf({ a: file('x', 'y') }),
  ]);
  expect(eachHunkUndone(treeOf({ a: file(1, 2) }), treeOf({ a: file('x', 2) }))).toEqual([]);
});

test('the referee is shown the reply that differs, where it differs', () => {
  const exchange = (url, text) => ({
    method: 'GET',
    url,
    request: { body: '' },
    reply: { status: 200, body: Buffer.from(text).toString('base64') },
  });
  const run = (total, time) => [
    exchange('/list', `${'a'.repeat(2000)} total ${total} ${'b'.repeat(2000)}`),
    ...[1, 2, 3, 4, 5].map((asset) => exchange(`/${asset}.js`, `made at 10:00:${time}.123Z`)),
  ];
  expect(differingExchanges(run(7, 10), run(6, 20))).toEqual([
    expect.stringContaining('GET /list'),
    expect.stringMatching(/right app: …a+ total 7 b+$/),
    expect.stringMatching(/handed in: …a+ total 6 b+$/),
  ]);
});

test('a lint error is new only if clean code lacks it, wherever it has moved to', () => {
  const run = (passed, ...lines) => [{ command: 'lint', passed, lines }];
  const old = (line) => `src/a.js:${line}:1 error no-eval`;
  const added = 'src/a.js:9:7 error no-unused-vars';
  expect(newLintErrors(run(false, old(3), '1 error'), run(false, old(12), '1 error'))).toEqual([]);
  expect(newLintErrors(run(false, old(3)), run(false, old(3), added))).toEqual(run(false, added));
  expect(newLintErrors(run(false, old(3)), run(false, old(3), old(4)))).toEqual(run(false, old(4)));
  const cut = (line, errors) => run(false, line, 'Diagnostics not shown: 31.', `Found ${errors} errors.`);
  expect(newLintErrors(cut(old(3), 5), cut(added, 5))).toEqual([]);
  expect(newLintErrors(cut(old(3), 5), cut(old(3), 6))).toHaveLength(1);
  expect(newLintErrors(run(true), run(false, 'Oh no'))).toEqual(run(false, 'Oh no'));
});
