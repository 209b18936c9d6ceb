// A conversation as the journal holds it, whoever runs it.
import type { AgentRole, ChatMessage } from '../../../contract/model.ts';
import { makePatch, treeId, type RunningJob, type Tree } from '../../core/index.ts';
import type { ChatReply } from '../model/chat.ts';
import type { ToolDefinition } from '../model/request.ts';
import { argumentsOf } from './tool.ts';

/** `agent` tells the conversation apart among its lane's. */
export interface ConversationId {
  lane: string;
  agent: string;
}

export type CallCost = Pick<ChatReply, 'entry' | 'micros' | 'usage'>;

/** Names the conversations of one lane: by their role, and by a number from the second on. */
export function namer(): (role: AgentRole) => string {
  const started: AgentRole[] = [];
  return (role) => {
    started.push(role);
    const number = started.filter((each) => each === role).length;
    return number > 1 ? `${role} ${number}` : role;
  };
}

export async function journalStart(
  job: RunningJob,
  speaker: ConversationId,
  { role, model, tools }: { role: AgentRole; model: { name: string; id: string }; tools: ToolDefinition[] },
): Promise<void> {
  const definitions = await job.store.blobs.put(JSON.stringify(tools));
  job.emit({
    type: 'agent_started',
    ...speaker,
    role,
    model: model.name,
    modelId: model.id,
    tools: definitions,
  });
}

export async function journalMessage(
  job: RunningJob,
  speaker: ConversationId,
  message: ChatMessage,
  call?: CallCost,
): Promise<void> {
  const calls = message.role === 'assistant' ? message.toolCalls : [];
  const plain = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));
  const gist = calls
    .map((each) => [each.name, ...Object.values(argumentsOf(each) ?? {}).map(plain)].join(' '))
    .join('; ');
  job.emit({
    type: 'message',
    ...speaker,
    message: await job.store.blobs.put(JSON.stringify(message)),
    summary: (gist || message.content).slice(0, 200).replace(/\s+/g, ' '),
    call: call && { entry: call.entry, micros: call.micros, usage: call.usage },
  });
}

/** Answers with a function that journals an edit of `base`, unless it is the one that it saw last. */
export function editJournal(job: RunningJob, lane: string, base: Tree): (edited: Tree) => Promise<void> {
  let shown = treeId(base);
  return async (edited) => {
    if (shown === (shown = treeId(edited))) return;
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
