// `host add --model`: when rule-based detection fails, an agent takes over. It can write only the host file.
import { z } from 'zod';
import type { JobSpend } from '../../../contract/evidence.ts';
import { toMicros } from '../../../contract/money.ts';
import {
  AgentGaveUp,
  AgentSession,
  contextBytes,
  describeCallFailure,
  findModel,
  LaneEnded,
  spentBy,
  tool,
  type Model,
} from '../../agents/index.ts';
import { clipped, InputError, MachineError, type Lab } from '../../core/index.ts';
import {
  addHost,
  chooseSandbox,
  HOW_TO_GET_AN_ENGINE,
  type AddedHost,
  type AddOptions,
  type HostFileFallback,
  type SandboxChoice,
  type SandboxKind,
} from '../../engine/index.ts';
import { listFiles, readingTools } from './reading.ts';
import { HostFileTrials, MAX_HOST_TRIES, trialText } from './trials.ts';

const LANE = 'host file';
const MAX_STEPS = 60;
const MAX_TOOL_OUTPUT_CHARS = 16_000;

export interface AddedWithModel extends AddedHost {
  /** Absent if the model was not called. */
  spent?: JobSpend;
}

export async function addHostWithModel(
  lab: Lab,
  folder: string,
  options: AddOptions & { model: string; budgetUsd: number },
): Promise<AddedWithModel> {
  const model = await findModel(lab, options.model);
  const sandbox = await sandboxForModel(options.sandbox);
  let spent: JobSpend | undefined;

  const takeOver: HostFileFallback = async (context, last, guesses) => {
    const { job } = context;
    const maxChars = Math.min(MAX_TOOL_OUTPUT_CHARS, Math.floor(contextBytes(model) / 8));
    const trials = new HostFileTrials(
      { ...context, sandbox },
      { name: context.name, model: model.name, guesses, maxChars },
    );
    const task = [
      `The app's files:\n${listFiles(context.tree, maxChars / 2)}`,
      `The host file that rules worked out:\n${clipped(last.text, maxChars)}`,
      trialText(last, maxChars),
    ].join('\n\n');
    job.note(`The rules have no more to try, so ${model.name} takes over.`);
    const why = await runAgent(context, { model, cap: toMicros(options.budgetUsd), maxChars, task }, trials);
    job.emit({
      type: 'lane_ended',
      lane: LANE,
      ending: trials.best ? 'resolved' : 'unresolved',
      message: '',
    });
    spent = await spentBy(job);
    if (why) job.warn(`${model.name} found no host file with which the suite passes. ${why}`);
    return trials.best;
  };
  const added = await addHost(lab, folder, { ...options, ask: undefined, takeOver });
  return { ...added, spent };
}

/** Returns why the agent stopped, or undefined if it found a host file that works. */
async function runAgent(
  { job, tree }: Parameters<HostFileFallback>[0],
  { model, cap, maxChars, task }: { model: Model; cap: number; maxChars: number; task: string },
  trials: HostFileTrials,
): Promise<string | undefined> {
  const tools = [
    ...readingTools(tree, maxChars),
    tool(
      'try_host_file',
      'Replaces the host file, then installs, builds and starts the app and runs its suites.',
      { text: z.string().describe('The whole file, in YAML') },
      async ({ text }) => ({ text: await trials.try(text), pin: true, done: trials.isOver }),
    ),
    tool('give_up', 'Says that no host file can run this app.', { why: z.string() }, ({ why }) => {
      throw new AgentGaveUp(`It gave up: ${clipped(why, 500)}`);
    }),
  ];
  const session = new AgentSession({
    job,
    lane: LANE,
    caps: { jobCap: cap },
    steps: MAX_STEPS,
    stepLimitMessage: `It has had its ${MAX_STEPS} steps.`,
  });
  try {
    const agent = await session.startAgent({ role: 'host writer', model, task, tools });
    await agent.work();
    return trials.works ? undefined : `It has had its ${MAX_HOST_TRIES} tries.`;
  } catch (error) {
    // These errors stop the agent but not `host add`, which keeps the best host file so far.
    if (error instanceof AgentGaveUp || error instanceof LaneEnded) return error.message;
    const failure = describeCallFailure(error);
    if (failure) return failure.message;
    throw error;
  }
}

async function sandboxForModel(asked: SandboxKind | undefined): Promise<SandboxChoice> {
  return chooseSandbox(asked ?? 'docker', { trusted: false }).catch((error: unknown) => {
    if (asked || !(error instanceof MachineError)) throw error;
    throw new InputError(
      `A model's commands run in Docker, and no engine answers. ${HOW_TO_GET_AN_ENGINE} To let them run on this machine with your rights, pass --sandbox local.`,
    );
  });
}
