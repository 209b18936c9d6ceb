// Runs a command-line agent in its container, where the gateway is its only connection to the outside.
import { z } from 'zod';
import { MachineError, runnerFile, shellWord, treeOf } from '../../core/index.ts';
import { lastLines, TIMED_OUT, within, type Sandbox } from '../../engine/index.ts';
import { ContainerBroken, type AgentContainer } from '../agent/container.ts';
import { journalReport } from '../agent/journal.ts';
import { AGENT_DIR, type CommandLineAgent } from './agents.ts';
import { Gateway, type GatewayOptions } from './gateway.ts';

const START_MS = 60_000;
const MAX_TIMER_MS = 2 ** 31 - 1;
const MAX_LINE_BYTES = 64 << 20;
const MAX_CONCURRENT_CALLS = 32;
const TASK_FILE = 'home/task.md';

/** The agent never started, or could not talk to its model. This is no measure of the ability of either. */
export class AgentFault extends MachineError {}

/** The relay's output is validated, because the agent runs as the same user and could forge any line. */
const RelayLine = z.union([
  z.object({ port: z.int() }),
  z.object({ id: z.number(), method: z.string(), url: z.string(), body: z.string() }),
]);

/** Returns the agent's exit code. By then all of its processes have ended, and all of its calls are in the ledger. */
export async function runBehindGateway(
  container: AgentContainer,
  agent: CommandLineAgent,
  task: string,
  options: GatewayOptions,
): Promise<number> {
  const { job, model, account } = options;
  const { sandbox, options: spawnOptions } = await container.spawnContext();
  await sandbox.put(treeOf({ [TASK_FILE]: task }));
  const gateway = new Gateway(options);
  const stop = new AbortController();
  const signal = AbortSignal.any([job.signal, stop.signal]);
  const relay = startRelay(sandbox, gateway, signal, (error) => stop.abort(error));
  try {
    const port = await within(relay.port, START_MS, signal);
    if (port === TIMED_OUT) throw new MachineError("The gateway did not start in the agent's container.");
    const origin = `http://127.0.0.1:${port}`;
    const env = {
      ...spawnOptions.env,
      ...{ TASK_FILE: `${sandbox.root}/${TASK_FILE}`, MODEL: model.id, GATEWAY: origin },
      ...{
        OPENAI_BASE_URL: `${origin}/v1`,
        OPENAI_API_BASE: `${origin}/v1`,
        OPENAI_API_KEY: 'held-by-the-gateway',
      },
      ...agent.env,
    };
    const running = sandbox.spawn(`PATH="$PATH:${AGENT_DIR}/bin:${AGENT_DIR}"\n${agent.command}`, {
      ...spawnOptions,
      env,
    });
    running.endInput();
    const code = await within(running.exit, MAX_TIMER_MS, signal).finally(async () => {
      await journalReport(job, account.lane, `What ${agent.name} printed`, running.output());
      await running.kill();
    });
    if (typeof code === 'number' && gateway.answeredCalls && !gateway.lastRefusal) return code;
    const what = gateway.lastRefusal
      ? `ended after a request of its was refused. ${gateway.lastRefusal}`
      : `exited with ${String(code)} before it had called its model. Check its \`command\` in settings.yaml.`;
    throw new AgentFault(`The agent ${agent.name} ${what}${lastLines(running.output(), 8)}`);
  } finally {
    await relay.close();
  }
}

function startRelay(sandbox: Sandbox, gateway: Gateway, signal: AbortSignal, fail: (error: unknown) => void) {
  const calls = new Set<Promise<void>>();
  let isClosed = false;
  let onListening: (port: number) => void = () => {};
  const port = new Promise<number>((resolve) => (onListening = resolve));

  async function handleLine(text: string): Promise<void> {
    if (calls.size >= MAX_CONCURRENT_CALLS)
      throw new AgentFault(`The agent made over ${MAX_CONCURRENT_CALLS} calls at once.`);
    const line = RelayLine.parse(JSON.parse(text));
    if ('port' in line) return onListening(line.port);
    relay.write(`${JSON.stringify({ id: line.id, ...(await gateway.answer(line, signal)) })}\n`);
  }

  let partialLine: Buffer[] = [];
  function onStdout(chunk: Buffer): void {
    if (isClosed || signal.aborted) return;
    for (let end; (end = chunk.indexOf('\n')) >= 0; chunk = chunk.subarray(end + 1), partialLine = []) {
      const call = handleLine(Buffer.concat([...partialLine, chunk.subarray(0, end)]).toString())
        .catch(fail)
        .finally(() => calls.delete(call));
      calls.add(call);
    }
    partialLine.push(chunk);
    if (partialLine.reduce((sum, { length }) => sum + length, 0) > MAX_LINE_BYTES)
      fail(new AgentFault(`The agent sent a request of over ${MAX_LINE_BYTES >> 20} MiB.`));
  }

  const relay = sandbox.spawn(`exec node -e ${shellWord(String(runnerFile('relay.cjs')))}`, { onStdout });
  void relay.exit.then(() =>
    fail(new ContainerBroken(`The gateway ended in the agent's container.${lastLines(relay.output())}`)),
  );
  return {
    port,
    /**
     * Waits for the calls that the agent abandoned: they are billed anyway, and can be settled only if they finish.
     */
    async close(): Promise<void> {
      isClosed = true;
      await Promise.all(calls);
      await relay.kill();
    },
  };
}
