import type {
  ChatCompletionCreateParamsNonStreaming,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import type { ChatMessage, ToolCall } from '../../../contract/model.ts';
import type { Model } from './model.ts';

export interface ToolDefinition {
  name: string;
  description: string;
  /** A JSON schema. */
  parameters: object;
}

export interface ChatRequest {
  messages: ChatMessage[];
  tools?: ToolDefinition[];
  /** Further fields of the body, as a command-line agent sets them. */
  options?: object;
}

export type Body = ChatCompletionCreateParamsNonStreaming;

export function requestBody(model: Model, { messages, tools = [], options }: ChatRequest): Body {
  const functions = tools.map(({ name, description, parameters }) => ({
    type: 'function' as const,
    function: { name, description, parameters: { ...parameters } },
  }));
  return {
    ...options,
    model: model.id,
    messages: messages.map(toWireMessage),
    ...(functions.length > 0 && { tools: functions }),
    [model.limitField]: model.maxOutputTokens,
  };
}

/** Replaces lone surrogates, which a cut through an emoji leaves behind and servers refuse as JSON. */
const wellFormed = (text: string): string => Buffer.from(text).toString();

function toWireMessage(message: ChatMessage): ChatCompletionMessageParam {
  const content = wellFormed(message.content);
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.callId, content };
  if (message.role !== 'assistant') return { role: message.role, content };
  // Some servers refuse an empty turn, and an empty list of calls.
  if (!message.toolCalls.length) return { role: 'assistant', content: content || '(no reply)' };
  return { ...message.echo, role: 'assistant', content, tool_calls: message.toolCalls.map(toWireToolCall) };
}

/** Repairs a malformed tool call. Servers parse the calls of earlier turns, so one would fail every later request. */
function toWireToolCall({ id, name, arguments: argumentText }: ToolCall) {
  const safeName = name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
  const safeArguments = isJsonObject(argumentText) ? wellFormed(argumentText) : '{}';
  return { id, type: 'function' as const, function: { name: safeName, arguments: safeArguments } };
}

function isJsonObject(text: string): boolean {
  try {
    JSON.parse(text);
    return text.trimStart().startsWith('{');
  } catch {
    return false;
  }
}
