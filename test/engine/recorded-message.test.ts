import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { HttpMessage } from '../../src/contract/observations.ts';

const { recordMessage } = createRequire(import.meta.url)('../../dist/runner/message.cjs');

test('a recorded body is cut at its limit, is counted whole, and outlasts the reuse of its buffer', () => {
  const { message, add } = recordMessage({ accept: '*/*' }, 4);
  const reused = Buffer.from([0xff, 1, 2]);
  add(reused);
  add(reused.fill(9));
  add(reused);
  expect(HttpMessage.parse(JSON.parse(JSON.stringify(message)))).toEqual({
    headers: { accept: '*/*' },
    body: Buffer.from([0xff, 1, 2, 9]).toString('base64'),
    bytes: 9,
  });
});
