// The lab as a child of Electron's main process. It takes calls on Node's IPC channel.
import type { FromLab, ToLab } from '../contract/bridge.ts';
import { answerCalls, labCalls, messageOf, openLab, supplyKeys } from '../lab/api/index.ts';

// These writes fail once the parent has died. Ignore that, so that the clean-up still finishes.
process.stderr.on('error', () => {});
const send = (message: string | FromLab) => process.send?.(message, () => {});

// The channel closes when the window does, and when the parent dies.
const stopped = new Promise((resolve) => {
  for (const event of ['disconnect', 'SIGINT', 'SIGTERM', 'SIGHUP']) process.on(event, resolve);
  if (!process.connected) resolve(undefined);
});

try {
  const lab = await openLab();
  // Node queues IPC messages until there is a listener, so calls that came early are not lost.
  answerCalls(labCalls(lab), {
    send,
    listen: (onCall) =>
      process.on('message', (message: string | ToLab) =>
        typeof message === 'string' ? onCall(message) : supplyKeys((name) => new Map(message.keys).get(name)),
      ),
  });
  let reportedJobs = 0;
  setInterval(
    () => reportedJobs !== lab.running.size && send({ running: (reportedJobs = lab.running.size) }),
    100,
  );
  await stopped;
  await lab.close();
  process.exit(0);
} catch (error) {
  process.stderr.write(`${messageOf(error)}\n`, () => process.exit(3));
}
