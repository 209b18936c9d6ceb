// The lab as a child of Electron's main process. It takes calls on Node's IPC channel.
import { messageOf } from '../lab/base/errors.ts';
import { labCalls } from '../lab/calls.ts';
import { openLab } from '../lab/lab.ts';
import { answerCalls } from '../lab/serve/answer.ts';

// With the parent dead these writes fail, and that must not cut the clean-up short.
process.stderr.on('error', () => {});
const send = (message: string) => process.send?.(message, () => {});

// The channel closes when the window does, and when the parent dies.
const stopped = new Promise((resolve) => {
  for (const event of ['disconnect', 'SIGINT', 'SIGTERM', 'SIGHUP']) process.on(event, resolve);
  if (!process.connected) resolve(undefined);
});

try {
  const lab = await openLab();
  // Node keeps the messages that came early until there is a listener.
  answerCalls(labCalls(lab), { send, listen: (onMessage) => process.on('message', onMessage) });
  await stopped;
  await lab.close();
  process.exit(0);
} catch (error) {
  process.stderr.write(`${messageOf(error)}\n`, () => process.exit(3));
}
