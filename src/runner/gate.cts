// Runs in Playwright's main process: the proxy, and the gate at which the worker waits for each round's app.
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import type { Exchange } from '../contract/observations.ts';
import type { FaultAnswer, RoundOrder, RunnerMessage } from './protocol.cts';
import { NETWORK_FAULTS, recordingProxy, type NetworkFault } from './proxy.cts';
import { runRequest } from './request.cts';

/** Exchanges by the id of the test during which they began. */
export const traffic = new Map<string, Exchange[]>();
/** Exchanges outside any test, as of a `beforeAll` hook, by round. */
export const hookTraffic = new Map<number, Exchange[]>();

/** The 5xx statuses among these exchanges. A connection that the app dropped is 0. */
export const serverErrorsIn = (exchanges: Exchange[]): number[] =>
  exchanges.flatMap(({ reply, dropped }) => (dropped ? 0 : reply && reply.status >= 500 ? reply.status : []));

export const sendToLab = (message: RunnerMessage): void =>
  void process.stdout.write(`\n${runRequest.prefix}${JSON.stringify(message)}\n`);

export default async function openGate(): Promise<() => void> {
  const answers = createInterface(process.stdin);
  // A check may have timed out before its fault's answer comes.
  const labAnswers = new EventEmitter();
  answers.on('line', (line) => {
    const answer = JSON.parse(line) as { id?: string };
    labAnswers.emit(answer.id ?? 'order', answer);
  });
  const secret = `/${randomUUID()}`;
  let round = 0;
  let order: RoundOrder = { appPort: 0, screenshots: false };
  let appIsReady: Promise<unknown> = Promise.resolve();
  let current: Exchange[] = [];
  const pendingFaults: NetworkFault[] = [];

  async function inflict(fault: string, amount: number): Promise<FaultAnswer> {
    const networkFault = NETWORK_FAULTS.find((each) => each === fault);
    if (networkFault) {
      pendingFaults.push(networkFault);
      return { problem: '' };
    }
    const id = randomUUID();
    sendToLab({ type: 'fault', id, round, fault, amount });
    return (await once(labAnswers, id))[0] as FaultAnswer;
  }

  const server = recordingProxy(createServer({ maxHeaderSize: 1 << 20 }), {
    connect: () => connect({ port: order.appPort, host: '127.0.0.1', noDelay: true }),
    record: (exchange) => current.push(exchange),
    networkFault: () => pendingFaults.shift(),
    intercept(incoming, response) {
      if (!incoming.url?.startsWith(secret)) return false;
      const [, , wanted, testId, amount] = incoming.url.split('/');
      if (wanted === 'faults') {
        void inflict(decodeURIComponent(testId ?? ''), Number(amount) || 0).then((answer) =>
          'problem' in answer ? response.end(answer.problem) : response.writeHead(400).end(answer.refusal),
        );
        return true;
      }
      if (wanted === 'mailbox') {
        // Each copy has its own mailbox, and one runner serves many copies.
        if (order.mailboxUrl)
          response.writeHead(307, { location: `${order.mailboxUrl}/${testId ?? ''}` }).end();
        else
          response.writeHead(404).end('This host has no mailbox. Add smtp to `services` in the host file.');
        return true;
      }
      pendingFaults.length = 0;
      if (Number(wanted) !== round) {
        round = Number(wanted);
        hookTraffic.set(round, []).delete(round - 2);
        appIsReady = once(labAnswers, 'order').then(([given]) => (order = given as RoundOrder));
        sendToLab({ type: 'round', round });
      }
      current = (!testId && hookTraffic.get(round)) || [];
      if (testId) traffic.set(testId, current);
      void appIsReady.then(() => response.end(JSON.stringify(order)));
      return true;
    },
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  process.env.BASE_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  process.env.BUGWALK_GATE = process.env.BASE_URL + secret;
  process.env.BUGWALK_FAULTS = `${process.env.BUGWALK_GATE}/faults`;
  process.env.MAILBOX_URL = `${process.env.BUGWALK_GATE}/mailbox`;

  return () => {
    answers.close();
    server.close().closeAllConnections();
  };
}
