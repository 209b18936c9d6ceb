import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { HangLimit } from '../../src/lab/engine/mutants/hang-limit.ts';
import { switchedTo } from '../../src/lab/engine/mutants/site-headers.ts';
import { stepOf } from '../../src/lab/source/traffic/script.ts';
import { REPLY_TIMEOUT_MS, Sender } from '../../src/lab/source/traffic/send.ts';

test('only a request with a bug on, to a route that has answered with none, gets less time', async () => {
  const server = createServer((_, response) => response.end()).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const limit = new HangLimit();
  const open = async (port) => connect(port, '127.0.0.1');
  const sender = new Sender(open, { app: server.address().port }, new AbortController().signal, limit);
  onTestFinished(() => sender.close());

  const [notes, report, slow] = ['/notes', '/report', '/slow'].map((path) => stepOf('GET', path));
  const withBug = (step) => switchedTo(3, [step])[0];
  await sender.run([notes, withBug(report)], 1);
  limit.note(slow, 400);
  limit.note(slow, 1);

  expect(limit.msFor(withBug(notes))).toBeLessThan(REPLY_TIMEOUT_MS);
  expect(limit.msFor(withBug(slow))).toBe(5500);
  for (const step of [notes, switchedTo('none', [notes])[0], withBug(report)])
    expect(limit.msFor(step)).toBe(REPLY_TIMEOUT_MS);
  limit.hasStartedWithBug = true;
  expect(limit.msFor(slow)).toBe(5500);
});
