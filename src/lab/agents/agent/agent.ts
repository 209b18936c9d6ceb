import type { AgentRole, AssistantMessage, ChatMessage, ToolCall } from '../../../contract/model.ts';
import { clip, type RunningJob } from '../../core/index.ts';
import type { Account } from '../ledger/caps.ts';
import { chat } from '../model/chat.ts';
import { ContextOverflow } from '../model/faults.ts';
import type { Model } from '../model/model.ts';
import { journalMessage, journalStart, type CallCost } from './journal.ts';
import { parseToolArguments, type Tool, type ToolResult } from './tool.ts';
import { ContextWindow, jsonBytes } from './window.ts';

/** An estimate for code and JSON. If the provider still finds a prompt too long, the window shrinks. */
const BYTES_PER_TOKEN = 3;
const MAX_SHRINKS = 3;
const MAX_IDLE_REPLIES = 3;
const MAX_CALLS_PER_REPLY = 16;

/** The model has stopped calling tools. */
export class AgentGaveUp extends Error {}

export interface AgentOptions {
  /** The job's signal stops the agent. */
  job: RunningJob;
  model: Model;
  account: Account & { lane: string };
  role: AgentRole;
  /** Unique among the lane's agents. */
  name: string;
  system: string;
  task: string;
  tools: Tool[];
  /** Called before each call to the model. It throws if no more calls are allowed. */
  beforeStep: () => void;
}

/** Estimates how many bytes of messages fit in the model's context. */
export const contextBytes = (model: Model): number =>
  (model.contextTokens - model.maxOutputTokens) * BYTES_PER_TOKEN;

/** One conversation: the lab calls the model, and runs the tools that it asks for. */
export class Agent {
  private readonly window: ContextWindow;
  private maxBytes: number;
  private shrinks = 0;

  private constructor(private readonly options: AgentOptions) {
    this.window = new ContextWindow(options.system, options.task);
    this.maxBytes = contextBytes(options.model) - jsonBytes(this.definitions);
  }

  static async start(options: AgentOptions): Promise<Agent> {
    const { job, account, name, role, model } = options;
    const agent = new Agent(options);
    await journalStart(job, { lane: account.lane, agent: name }, { role, model, tools: agent.definitions });
    await agent.journal({ role: 'system', content: options.system });
    await agent.journal({ role: 'user', content: options.task });
    return agent;
  }

  /** Runs the loop until a tool says that the work is done. To continue after that, call it again with a message. */
  async work(message?: string): Promise<void> {
    if (message) await this.add({ role: 'user', content: message }, true);
    for (let idleReplies = 0; ;) {
      const { message: reply, cutOff } = await this.callModel();
      let isDone = false;
      for (const [index, call] of reply.toolCalls.entries()) {
        const skipped: boolean = isDone || index >= MAX_CALLS_PER_REPLY;
        const answer: ToolResult = skipped
          ? { text: 'This call was not run.' }
          : await this.runTool(call, cutOff);
        await this.add({ role: 'tool', callId: call.id, content: answer.text }, answer.pin);
        isDone ||= !!answer.done;
      }
      if (isDone) return;
      idleReplies = reply.toolCalls.length ? 0 : idleReplies + 1;
      if (idleReplies === MAX_IDLE_REPLIES)
        throw new AgentGaveUp(`${idleReplies} replies in a row called no tool.`);
      const why = cutOff ? 'Your reply was cut off at the output limit.' : 'Only tool calls have any effect.';
      if (idleReplies) await this.add({ role: 'user', content: `${why} Call one of: ${this.toolNames}.` });
    }
  }

  private async callModel(): Promise<{ message: AssistantMessage; cutOff: boolean }> {
    const { job, model, account, beforeStep } = this.options;
    for (;;) {
      job.signal.throwIfAborted();
      beforeStep();
      const messages = this.window.fit(this.maxBytes);
      try {
        const reply = await chat(job, model, account, { messages, tools: this.definitions }, job.signal);
        const { message, entry, micros, usage } = reply;
        await this.journal(message, { entry, micros, usage });
        // Servers parse the earlier tool calls again, and refuse a request in which one has truncated arguments.
        const toolCalls = message.toolCalls.map((call) => ({
          ...call,
          arguments: JSON.stringify(parseToolArguments(call) ?? {}),
        }));
        this.window.add({ ...message, toolCalls });
        return reply;
      } catch (error) {
        if (!(error instanceof ContextOverflow) || ++this.shrinks > MAX_SHRINKS) throw error;
        this.maxBytes = Math.min(this.maxBytes, jsonBytes(messages)) * 0.6;
        job.note(
          `${account.lane}: the context of ${model.name} is full sooner than expected, so less is sent.`,
        );
      }
    }
  }

  private async runTool(call: ToolCall, cutOff: boolean): Promise<ToolResult> {
    this.options.job.signal.throwIfAborted();
    const tool = this.options.tools.find(({ definition }) => definition.name === call.name);
    const input = parseToolArguments(call);
    if (!tool) return { text: `There is no tool "${clip(call.name, 100)}". Call one of: ${this.toolNames}.` };
    if (input) return tool.run(input);
    return {
      text: cutOff
        ? 'Nothing was run: your reply was cut off at the output limit, in the middle of this call. Send less at a time.'
        : 'Nothing was run: the arguments are not a whole JSON object. Send the call again.',
    };
  }

  private async add(message: ChatMessage, pin?: boolean): Promise<void> {
    await this.journal(message);
    this.window.add(message, pin);
  }

  private journal(message: ChatMessage, call?: CallCost): Promise<void> {
    const { job, account, name } = this.options;
    return journalMessage(job, { lane: account.lane, agent: name }, message, call);
  }

  private get definitions(): Tool['definition'][] {
    return this.options.tools.map(({ definition }) => definition);
  }

  private get toolNames(): string {
    return this.definitions.map(({ name }) => name).join(', ');
  }
}
