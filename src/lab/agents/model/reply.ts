import type { AssistantMessage, ToolCall } from '../../../contract/model.ts';
import { randomId } from '../../core/index.ts';
import { scrub } from './keys.ts';

/** A reply's body, read leniently and with the key taken out. */
export interface ModelReply {
  message?: AssistantMessage;
  cutOff: boolean;
  usage: unknown;
  /** The error that the body reports. OpenRouter reports errors under status 200 once the model has started. */
  error?: { text: string; code: string; status?: number };
}

type Fields = Record<string, unknown>;

const asObject = (value: unknown): Fields => (value && typeof value === 'object' ? (value as Fields) : {});
const asArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const asString = (value: unknown): string => (typeof value === 'string' ? value : '');

/** Returns undefined if the body is not JSON. */
export function readReply(text: string, key: string | undefined): ModelReply | undefined {
  let json: unknown;
  try {
    json = JSON.parse(text, (_, value: unknown) => (typeof value === 'string' ? scrub(value, key) : value));
  } catch {
    return undefined;
  }
  // Google wraps its errors in a list.
  const body = asObject(asArray(json)[0] ?? json);
  const choice = asObject(asArray(body.choices)[0]);
  const failed = choice.finish_reason === 'error' && 'it failed while the model was writing';
  // Older vLLM and other FastAPI servers put the error at the top.
  const error =
    body.error || choice.error || failed || (!body.choices && (body.detail || (body.message && body)));
  return {
    message: !error && choice.message ? parseMessage(asObject(choice.message), key) : undefined,
    cutOff: choice.finish_reason === 'length',
    usage: body.usage,
    error: error ? parseError(error) : undefined,
  };
}

function parseError(error: unknown): ModelReply['error'] {
  const { message, code, type, metadata } = asObject(error);
  const text = asString(error) || asString(message) || JSON.stringify(error);
  return {
    // OpenRouter's own message is "Provider returned error", and the cause is in `raw`.
    text: `${text} ${asString(asObject(metadata).raw)}`,
    code: `${asString(code)} ${asString(type)}`,
    status: typeof code === 'number' ? code : undefined,
  };
}

function parseMessage(message: Fields, key: string | undefined): AssistantMessage {
  const { content, refusal, reasoning_content, reasoning_details } = message;
  const parts = asArray(content).map((part) => asString(asObject(part).text));
  const reasoning = asString(reasoning_content) || asString(message.reasoning);
  const toolCalls = parseToolCalls(asArray(message.tool_calls), key);
  const echo = {
    ...(typeof reasoning_content === 'string' && { reasoning_content }),
    ...(asArray(reasoning_details).length > 0 && { reasoning_details }),
  };
  return {
    role: 'assistant',
    content: asString(content) || scrub(parts.join(''), key) || asString(refusal),
    toolCalls,
    ...(reasoning && { reasoning }),
    ...(toolCalls.length > 0 && Object.keys(echo).length > 0 && { echo }),
  };
}

function parseToolCalls(calls: unknown[], key: string | undefined): ToolCall[] {
  const ids = new Set(['']);
  return calls.map(asObject).map((call) => {
    const { name, arguments: given } = asObject(call.function);
    // Mistral's templates accept only ids of nine letters and digits.
    const id = ids.has(asString(call.id)) ? `c${randomId(4)}` : asString(call.id);
    ids.add(id);
    const argumentText = typeof given === 'string' ? given : scrub(JSON.stringify(given ?? {}), key);
    return { id, name: asString(name), arguments: argumentText.trim() ? argumentText : '{}' };
  });
}
