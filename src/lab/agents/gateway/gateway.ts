// Answers a command-line agent as its model's provider would. It meters each call, and the key stays here.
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
  /** Called before each call to the model, and throws if there may be no more. */
  beforeStep: () => Promise<void> | void;
}

export class Gateway {
  /** Calls that the model has answered. */
  answered = 0;
  /** Why the newest request was refused, if that says nothing about how good the agent is. */
  refused: string | undefined;
  private readonly conversations: { speaker: ConversationId; last?: AssistantMessage }[] = [];

  constructor(private readonly options: GatewayOptions) {}

  /** Throws whatever must end the agent: a cap, a fault of the provider's, or the signal's reason. */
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
      // Agents look for other servers' routes as they start.
      return method === 'POST' ? this.refuse(404, why) : refusal(404, why);
    }
    const asked = readRequest(body);
    if (typeof asked === 'string') return this.refuse(400, asked);

    await beforeStep();
    const limited = { ...model, maxOutputTokens: Math.min(model.maxOutputTokens, asked.outputTokens) };
    try {
      const reply = await chat(job, limited, account, asked, signal);
      this.answered++;
      this.refused = undefined;
      await this.journal(asked, reply);
      return completion(reply, model.id, asked.stream);
    } catch (error) {
      // Some agents answer these two with a shorter or a plainer request.
      if (error instanceof ProviderFault && error.kind === 'request') return this.refuse(400, error.message);
      if (!(error instanceof ContextOverflow)) throw error;
      this.refused = this.answered ? undefined : error.message;
      const words = `This model's maximum context length is ${model.contextTokens} tokens. Send fewer.`;
      return refusal(400, words, 'context_length_exceeded');
    }
  }

  private refuse(status: number, why: string): GatewayReply {
    return refusal(status, (this.refused = why));
  }

  /** Each request repeats its conversation. Only what follows the model's last reply in it is new. */
  private async journal({ messages, tools }: GatewayRequest, reply: ChatReply): Promise<void> {
    const { job, model, account, role, nameFor } = this.options;
    const at = messages.findLastIndex((message) => message.role === 'assistant');
    let known = this.conversations.findLast(({ last }) => isSame(last, messages[at]));
    const news = known ? messages.slice(at + 1) : messages;
    if (!known) {
      this.conversations.push((known = { speaker: { lane: account.lane, agent: nameFor(role) } }));
      await journalStart(job, known.speaker, { role, model, tools });
    }
    known.last = reply.message;
    for (const message of news) await journalMessage(job, known.speaker, message);
    await journalMessage(job, known.speaker, reply.message, reply);
  }
}

function isSame(reply: AssistantMessage | undefined, sent: ChatMessage | undefined): boolean {
  if (!reply || sent?.role !== 'assistant') return false;
  const [call] = reply.toolCalls;
  return call ? call.id === sent.toolCalls[0]?.id : reply.content.trim() === sent.content.trim();
}
