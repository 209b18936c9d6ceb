// A lane's transcript in the Agent Trajectory Interchange Format.
import type { Entry } from '../../../contract/events.ts';
import { ChatMessage } from '../../../contract/model.ts';
import { InputError, readEntries, readJob, someOf, VERSION, type Store } from '../../core/index.ts';
import { parseToolArguments, type Tool } from './tool.ts';

type EntryOfType<Type> = Extract<Entry, { type: Type }>;

interface Step {
  step_id: number;
  timestamp: string;
  source: 'system' | 'user' | 'agent';
  message: string;
  reasoning_content?: string;
  tool_calls?: object[];
  observation?: { results: { source_call_id: string; content: string }[] };
  metrics?: { prompt_tokens: number; completion_tokens: number; cached_tokens: number; cost_usd: number };
  extra?: object;
}

export interface Trajectory {
  schema_version: string;
  session_id: string;
  trajectory_id: string;
  agent: { name: string; version: string; model_name: string; tool_definitions: object[] };
  steps: Step[];
  final_metrics: object;
  subagent_trajectories?: Trajectory[];
}

/** Returns a lane's transcript. If no lane is named, it is that of the job's only lane, or else of the winner. */
export async function readTranscript(store: Store, job: string, lane?: string): Promise<Trajectory> {
  await readJob(store, job);
  const entries = await readEntries(store, job);
  const lanes = [...new Set(entries.flatMap((entry) => (entry.type === 'agent_started' ? entry.lane : [])))];
  const winner = entries
    .filter((entry) => entry.type === 'lane_ended')
    .find(({ ending }) => ending === 'won');
  const transcript = await buildTranscript(
    store,
    job,
    entries,
    lane ?? (lanes.length === 1 ? lanes[0] : winner?.lane),
  );
  if (transcript) return transcript;
  throw new InputError(
    lanes.length ? `Give --lane as one of: ${someOf(lanes, 20)}.` : `No agent ran in the job ${job}.`,
  );
}

/** Returns the lane's first agent, with the others as its subagents, or undefined if the lane has no messages. */
export async function buildTranscript(
  store: Store,
  job: string,
  entries: Entry[],
  lane?: string,
): Promise<Trajectory | undefined> {
  const laneEntries = entries.filter((entry) => 'lane' in entry && entry.lane === lane);
  const messages = laneEntries.filter((entry) => entry.type === 'message');
  const trajectories: Trajectory[] = [];
  for (const agent of laneEntries.filter((entry) => entry.type === 'agent_started')) {
    const agentMessages = messages.filter((each) => each.agent === agent.agent);
    if (agentMessages.length) trajectories.push(await buildTrajectory(store, job, agent, agentMessages));
  }
  const [first, ...others] = trajectories;
  return first && (others.length ? { ...first, subagent_trajectories: others } : first);
}

async function buildTrajectory(
  { blobs }: Store,
  job: string,
  agent: EntryOfType<'agent_started'>,
  entries: EntryOfType<'message'>[],
): Promise<Trajectory> {
  const json = async (hash: string): Promise<unknown> => JSON.parse((await blobs.get(hash)).toString());
  const steps: Step[] = [];
  for (const entry of entries) {
    const message = ChatMessage.parse(await json(entry.message));
    const last = steps.at(-1);
    if (message.role !== 'tool') steps.push(buildStep(steps.length + 1, entry, message));
    else if (last)
      (last.observation ??= { results: [] }).results.push({
        source_call_id: message.callId,
        content: message.content,
      });
  }

  const sum = (key: keyof NonNullable<Step['metrics']>) =>
    steps.reduce((total, { metrics }) => total + (metrics?.[key] ?? 0), 0);
  const isMetered = steps.every(({ source, metrics }) => source !== 'agent' || metrics);
  const tools = (await json(agent.tools)) as Tool['definition'][];
  return {
    schema_version: 'ATIF-v1.8',
    session_id: `${job}/${agent.lane}`,
    trajectory_id: `${job}/${agent.lane}/${agent.agent}`,
    agent: {
      name: `bugwalk ${agent.role}`,
      version: VERSION,
      model_name: agent.modelId,
      tool_definitions: tools.map((definition) => ({ type: 'function', function: definition })),
    },
    steps,
    final_metrics: {
      total_steps: steps.length,
      // A total that leaves out a reply with no `usage` would count it as zero.
      ...(isMetered && {
        total_prompt_tokens: sum('prompt_tokens'),
        total_completion_tokens: sum('completion_tokens'),
        total_cached_tokens: sum('cached_tokens'),
        total_cost_usd: Math.round(sum('cost_usd') * 1e6) / 1e6,
      }),
    },
  };
}

function buildStep(
  id: number,
  { at, call }: EntryOfType<'message'>,
  message: Exclude<ChatMessage, { role: 'tool' }>,
): Step {
  const step = { step_id: id, timestamp: new Date(at).toISOString(), message: message.content };
  if (message.role !== 'assistant') return { ...step, source: message.role };
  const calls = message.toolCalls.map((each) => ({
    tool_call_id: each.id,
    function_name: each.name,
    arguments: parseToolArguments(each) ?? {},
    ...(!parseToolArguments(each) && { extra: { malformed_arguments: each.arguments } }),
  }));
  return {
    ...step,
    source: 'agent',
    reasoning_content: message.reasoning,
    tool_calls: calls.length ? calls : undefined,
    metrics: call?.usage && {
      prompt_tokens: call.usage.input,
      completion_tokens: call.usage.output,
      cached_tokens: call.usage.cachedInput,
      cost_usd: call.micros / 1e6,
    },
    extra: { ledger_entry: call?.entry },
  };
}
