// Writes conversations to the journal, for the lab's own agents and for command-line agents alike.
import type { AgentRole, ChatMessage } from '../../../contract/model.ts';
import { makePatch, treeId, type RunningJob, type Tree } from '../../core/index.ts';
import type { ChatReply } from '../model/chat.ts';
import type { ToolDefinition } from '../model/request.ts';
import { parseToolArguments } from './tool.ts';

/** `agent` is unique among the lane's conversations. */
export interface ConversationId {
  lane: string;
  agent: string;
}

export type CallCost = Pick<ChatReply, 'entry' | 'micros' | 'usage'>;

/** Returns a function that names a lane's conversations by their role: `referee`, `referee 2` and so on. */
export function createAgentNamer(): (role: AgentRole) => string {
  const started: AgentRole[] = [];
  return (role) => {
    started.push(role);
    const number = started.filter((each) => each === role).length;
    return number > 1 ? `${role} ${number}` : role;
  };
}

export async function journalStart(
  job: RunningJob,
  conversation: ConversationId,
  { role, model, tools }: { role: AgentRole; model: { name: string; id: string }; tools: ToolDefinition[] },
): Promise<void> {
  const definitions = await job.store.blobs.put(JSON.stringify(tools));
  job.emit({
    type: 'agent_started',
    ...conversation,
    role,
    model: model.name,
    modelId: model.id,
    tools: definitions,
  });
}

export async function journalMessage(
  job: RunningJob,
  conversation: ConversationId,
  message: ChatMessage,
  call?: CallCost,
): Promise<void> {
  const calls = message.role === 'assistant' ? message.toolCalls : [];
  const asText = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));
  const callSummary = calls
    .map((each) => [each.name, ...Object.values(parseToolArguments(each) ?? {}).map(asText)].join(' '))
    .join('; ');
  job.emit({
    type: 'message',
    ...conversation,
    message: await job.store.blobs.put(JSON.stringify(message)),
    summary: (callSummary || message.content).slice(0, 200).replace(/\s+/g, ' '),
    call: call && { entry: call.entry, micros: call.micros, usage: call.usage },
  });
}

/** Returns a function that journals an edited tree as a patch on `base`, unless the tree is the same as last time. */
export function editJournal(job: RunningJob, lane: string, base: Tree): (edited: Tree) => Promise<void> {
  let lastJournalled = treeId(base);
  return async (edited) => {
    if (lastJournalled === (lastJournalled = treeId(edited))) return;
    job.emit({ type: 'edit', lane, patch: await job.store.blobs.put(await makePatch(base, edited)) });
  };
}

export async function journalReport(
  job: RunningJob,
  lane: string,
  title: string,
  text: Buffer | string,
): Promise<void> {
  job.emit({ type: 'lane_report', lane, title, text: await job.store.blobs.put(text) });
}
