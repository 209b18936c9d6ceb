import type { AssistantMessage, ToolCall } from '../../../contract/model.ts';
import { randomId } from '../../core/index.ts';
import { scrub } from './keys.ts';

/** A reply's body, read leniently and with the key taken out. */
export interface ModelReply {
  message?: AssistantMessage;
  cutOff: boolean;
  usage: unknown;
  /** What the body says went wrong. OpenRouter says so under status 200 once the model has started. */
  error?: { text: string; code: string; status?: number };
}

type Fields = Record<string, unknown>;

const fields = (value: unknown): Fields => (value && typeof value === 'object' ? (value as Fields) : {});
const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const string = (value: unknown): string => (typeof value === 'string' ? value : '');

/** Nothing, if the body is not JSON. */
export function readReply(text: string, key: string | undefined): ModelReply | undefined {
  let json: unknown;
  try {
    json = JSON.parse(text, (_, value: unknown) => (typeof value === 'string' ? scrub(value, key) : value));
  } catch {
    return undefined;
  }
  // Google wraps its errors in a list.
  const body = fields(list(json)[0] ?? json);
  const choice = fields(list(body.choices)[0]);
  const failed = choice.finish_reason === 'error' && 'it failed while the model was writing';
  // Older vLLM and other FastAPI servers put the error at the top.
  const error =
    body.error || choice.error || failed || (!body.choices && (body.detail || (body.message && body)));
  return {
    message: !error && choice.message ? messageOf(fields(choice.message), key) : undefined,
    cutOff: choice.finish_reason === 'length',
    usage: body.usage,
    error: error ? errorOf(error) : undefined,
  };
}

function errorOf(error: unknown): ModelReply['error'] {
  const { message, code, type, metadata } = fields(error);
  const said = string(error) || string(message) || JSON.stringify(error);
  return {
    // OpenRouter's own message is "Provider returned error", and the cause is in `raw`.
    text: `${said} ${string(fields(metadata).raw)}`,
    code: `${string(code)} ${string(type)}`,
    status: typeof code === 'number' ? code : undefined,
  };
}

function messageOf(message: Fields, key: string | undefined): AssistantMessage {
  const { content, refusal, reasoning_content, reasoning_details } = message;
  const parts = list(content).map((part) => string(fields(part).text));
  const reasoning = string(reasoning_content) || string(message.reasoning);
  const toolCalls = callsOf(list(message.tool_calls), key);
  const echo = {
    ...(typeof reasoning_content === 'string' && { reasoning_content }),
    ...(list(reasoning_details).length > 0 && { reasoning_details }),
  };
  return {
    role: 'assistant',
    content: string(content) || scrub(parts.join(''), key) || string(refusal),
    toolCalls,
    ...(reasoning && { reasoning }),
    ...(toolCalls.length > 0 && Object.keys(echo).length > 0 && { echo }),
  };
}

function callsOf(calls: unknown[], key: string | undefined): ToolCall[] {
  const ids = new Set(['']);
  return calls.map(fields).map((call) => {
    const { name, arguments: given } = fields(call.function);
    // Mistral's templates accept only ids of nine letters and digits.
    const id = ids.has(string(call.id)) ? `c${randomId(4)}` : string(call.id);
    ids.add(id);
    const written = typeof given === 'string' ? given : scrub(JSON.stringify(given ?? {}), key);
    return { id, name: string(name), arguments: written.trim() ? written : '{}' };
  });
}
