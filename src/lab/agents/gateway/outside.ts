// Runs a command-line agent in a workshop, with the gateway as its only way out.
import { z } from 'zod';
import { MachineError, runnerFile, shellWord, treeOf } from '../../core/index.ts';
import { lastLines, TIMED_OUT, within, type Sandbox } from '../../engine/index.ts';
import { ContainerBroken, type AgentContainer } from '../agent/container.ts';
import { journalReport } from '../agent/journal.ts';
import { AGENT_DIR, type OutsideAgent } from './agents.ts';
import { Gateway, type GatewayOptions } from './gateway.ts';

const START_MS = 60_000;
const LONGEST_MS = 2 ** 31 - 1;
const LINE_BYTES = 64 << 20;
const CALLS_AT_ONCE = 32;
const TASK_FILE = 'home/task.md';

/** The agent never got to work, or could not talk to its model. It says nothing about how good either is. */
export class AgentFault extends MachineError {}

/** The agent runs as the relay's user, and could write any line. */
const Line = z.union([
  z.object({ port: z.int() }),
  z.object({ id: z.number(), method: z.string(), url: z.string(), body: z.string() }),
]);

/** Answers with its exit code. Nothing that it started outlives it, and each call that it made is in the ledger. */
export async function runOutside(
  container: AgentContainer,
  agent: OutsideAgent,
  task: string,
  options: GatewayOptions,
): Promise<number> {
  const { job, model, account } = options;
  const { sandbox, options: where } = await container.room();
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
      ...where.env,
      ...{ TASK_FILE: `${sandbox.root}/${TASK_FILE}`, MODEL: model.id, GATEWAY: origin },
      ...{
        OPENAI_BASE_URL: `${origin}/v1`,
        OPENAI_API_BASE: `${origin}/v1`,
        OPENAI_API_KEY: 'held-by-the-gateway',
      },
      ...agent.env,
    };
    const running = sandbox.spawn(`PATH="$PATH:${AGENT_DIR}/bin:${AGENT_DIR}"\n${agent.command}`, {
      ...where,
      env,
    });
    running.endInput();
    const code = await within(running.exit, LONGEST_MS, signal).finally(async () => {
      await journalReport(job, account.lane, `What ${agent.name} printed`, running.output());
      await running.kill();
    });
    if (typeof code === 'number' && gateway.answered && !gateway.refused) return code;
    const what = gateway.refused
      ? `ended after a request of its was refused. ${gateway.refused}`
      : `exited with ${String(code)} before it had called its model. Check its \`command\` in settings.yaml.`;
    throw new AgentFault(`The agent ${agent.name} ${what}${lastLines(running.output(), 8)}`);
  } finally {
    await relay.close();
  }
}

function startRelay(sandbox: Sandbox, gateway: Gateway, signal: AbortSignal, fail: (error: unknown) => void) {
  const calls = new Set<Promise<void>>();
  let isClosed = false;
  let listening: (port: number) => void = () => {};
  const port = new Promise<number>((resolve) => (listening = resolve));

  async function take(text: string): Promise<void> {
    if (calls.size >= CALLS_AT_ONCE)
      throw new AgentFault(`The agent made over ${CALLS_AT_ONCE} calls at once.`);
    const line = Line.parse(JSON.parse(text));
    if ('port' in line) return listening(line.port);
    relay.write(`${JSON.stringify({ id: line.id, ...(await gateway.answer(line, signal)) })}\n`);
  }

  let held: Buffer[] = [];
  function onStdout(chunk: Buffer): void {
    if (isClosed || signal.aborted) return;
    for (let end; (end = chunk.indexOf('\n')) >= 0; chunk = chunk.subarray(end + 1), held = []) {
      const call = take(Buffer.concat([...held, chunk.subarray(0, end)]).toString())
        .catch(fail)
        .finally(() => calls.delete(call));
      calls.add(call);
    }
    held.push(chunk);
    if (held.reduce((sum, { length }) => sum + length, 0) > LINE_BYTES)
      fail(new AgentFault(`The agent sent a request of over ${LINE_BYTES >> 20} MiB.`));
  }

  const relay = sandbox.spawn(`exec node -e ${shellWord(String(runnerFile('relay.cjs')))}`, { onStdout });
  void relay.exit.then(() =>
    fail(new ContainerBroken(`The gateway ended in the agent's container.${lastLines(relay.output())}`)),
  );
  return {
    port,
    /** A call that the agent left behind is billed all the same, and settles only if it may end. */
    async close(): Promise<void> {
      isClosed = true;
      await Promise.all(calls);
      await relay.kill();
    },
  };
}
