// Stands between a command-line agent and its model's provider. It meters each call, and never gives the agent the
// key.
import type { AgentRole, AssistantMessage, ChatMessage } from '../../../contract/model.ts';
import type { Relayed } from '../../../runner/protocol.cts';
import type { RunningJob } from '../../core/index.ts';
import { journalMessage, journalStart, type ConversationId } from '../agent/journal.ts';
import type { Account } from '../ledger/caps.ts';
import { chat, type ChatReply } from '../model/chat.ts';
import { ContextOverflow, ProviderFault } from '../model/faults.ts';
import type { Model } from '../model/model.ts';
import { completion, json, readRequest, refusal, type GatewayReply, type GatewayRequest } from './wire.ts';

export interface GatewayOptions {
  job: RunningJob;
  model: Model;
  account: Account & { lane: string };
  role: AgentRole;
  nameFor: (role: AgentRole) => string;
  /** Called before each call to the model. It throws if no more calls are allowed. */
  beforeStep: () => Promise<void> | void;
}

export class Gateway {
  /** The number of calls that the model has answered. */
  answeredCalls = 0;
  /** Why the newest request was refused, if the reason is no measure of the agent's ability. */
  lastRefusal: string | undefined;
  private readonly conversations: { speaker: ConversationId; last?: AssistantMessage }[] = [];

  constructor(private readonly options: GatewayOptions) {}

  /**
   * Handles one request. Throws any error that must end the agent: a cap, a provider's fault, or the signal's
   * reason.
   */
  async answer({ method, url, body }: Omit<Relayed, 'id'>, signal: AbortSignal): Promise<GatewayReply> {
    const { job, model, account, beforeStep } = this.options;
    const route = `${method} ${url.replace(/^\/v1|\/?(\?.*)?$/g, '').slice(0, 200)}`;
    if (route === 'GET /models')
      return json(200, {
        object: 'list',
        data: [{ id: model.id, object: 'model', created: 0, owned_by: 'gateway' }],
      });
    if (route !== 'POST /chat/completions') {
      const why = `The gateway has no ${route}: it speaks only OpenAI's chat completions.`;
      // Agents probe for other servers' routes as they start, so only a POST counts as a refused request.
      return method === 'POST' ? this.refuse(404, why) : refusal(404, why);
    }
    const request = readRequest(body);
    if (typeof request === 'string') return this.refuse(400, request);

    await beforeStep();
    const limited = { ...model, maxOutputTokens: Math.min(model.maxOutputTokens, request.outputTokens) };
    try {
      const reply = await chat(job, limited, account, request, signal);
      this.answeredCalls++;
      this.lastRefusal = undefined;
      await this.journal(request, reply);
      return completion(reply, model.id, request.stream);
    } catch (error) {
      // These two errors go back to the agent, since some agents retry with a shorter or a simpler request.
      if (error instanceof ProviderFault && error.kind === 'request') return this.refuse(400, error.message);
      if (!(error instanceof ContextOverflow)) throw error;
      this.lastRefusal = this.answeredCalls ? undefined : error.message;
      const message = `This model's maximum context length is ${model.contextTokens} tokens. Send fewer.`;
      return refusal(400, message, 'context_length_exceeded');
    }
  }

  private refuse(status: number, why: string): GatewayReply {
    return refusal(status, (this.lastRefusal = why));
  }

  /** Each request repeats its whole conversation, so only the messages after the model's last reply are journalled. */
  private async journal({ messages, tools }: GatewayRequest, reply: ChatReply): Promise<void> {
    const { job, model, account, role, nameFor } = this.options;
    const lastReplyIndex = messages.findLastIndex((message) => message.role === 'assistant');
    let conversation = this.conversations.findLast(({ last }) => isSameReply(last, messages[lastReplyIndex]));
    const newMessages = conversation ? messages.slice(lastReplyIndex + 1) : messages;
    if (!conversation) {
      this.conversations.push((conversation = { speaker: { lane: account.lane, agent: nameFor(role) } }));
      await journalStart(job, conversation.speaker, { role, model, tools });
    }
    conversation.last = reply.message;
    for (const message of newMessages) await journalMessage(job, conversation.speaker, message);
    await journalMessage(job, conversation.speaker, reply.message, reply);
  }
}

function isSameReply(reply: AssistantMessage | undefined, sent: ChatMessage | undefined): boolean {
  if (!reply || sent?.role !== 'assistant') return false;
  const [call] = reply.toolCalls;
  return call ? call.id === sent.toolCalls[0]?.id : reply.content.trim() === sent.content.trim();
}
