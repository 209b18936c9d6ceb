// OpenAI's chat completions, from the server's side.
import { z } from 'zod';
import type { ChatMessage } from '../../../contract/model.ts';
import type { RelayedAnswer } from '../../../runner/protocol.cts';
import type { ChatReply } from '../model/chat.ts';
import type { ChatRequest } from '../model/request.ts';

export type GatewayReply = Omit<RelayedAnswer, 'id'>;

// Providers fetch image URLs and run their own tools, such as web search. Either would give the agent network access.
const TextPart = z.object({ type: z.literal('text', 'the gateway takes only text'), text: z.string() });
const ToolType = z.literal('function', "the gateway takes only the agent's own functions as tools");

const content = z
  .preprocess(
    (value) => (typeof value === 'string' ? [{ type: 'text', text: value }] : (value ?? [])),
    z.array(TextPart),
  )
  .transform((parts) => parts.map(({ text }) => text).join('\n'));

const WireMessage = z.object({
  role: z.enum(['system', 'developer', 'user', 'assistant', 'tool']),
  content,
  tool_call_id: z.string().nullish(),
  tool_calls: z
    .array(z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) }))
    .nullish(),
  reasoning_content: z.string().nullish(),
  reasoning_details: z.array(z.unknown()).nullish(),
});

const WireTool = z.object({
  name: z.string(),
  description: z.string().nullish(),
  parameters: z.record(z.string(), z.unknown()).nullish(),
});

const Request = z.looseObject({
  messages: z.array(WireMessage).min(1),
  tools: z.array(z.object({ type: ToolType, function: WireTool })).nullish(),
  stream: z.boolean().nullish(),
  max_tokens: z.int().positive().nullish(),
  max_completion_tokens: z.int().positive().nullish(),
});

/** None of these fields can raise the price of a call or reach the network. Any other field is dropped. */
const FORWARDED_FIELDS = [
  ...['temperature', 'top_p', 'presence_penalty', 'frequency_penalty', 'seed', 'stop'],
  ...['tool_choice', 'parallel_tool_calls', 'response_format', 'reasoning_effort'],
];

export interface GatewayRequest extends Required<ChatRequest> {
  stream: boolean;
  outputTokens: number;
}

/** Returns the parsed request, or a message that says what is wrong with it. */
export function readRequest(body: string): GatewayRequest | string {
  let json: unknown;
  try {
    json = JSON.parse(body);
  } catch {
    return 'The body is not JSON.';
  }
  const { data, error } = Request.safeParse(json);
  if (!data) return `${error.issues[0]?.path.join('.') || 'The body'}: ${error.issues[0]?.message}`;
  return {
    messages: data.messages.map(toChatMessage),
    tools: (data.tools ?? []).map(({ function: { name, description, parameters } }) => ({
      name,
      description: description ?? '',
      parameters: parameters ?? { type: 'object', properties: {} },
    })),
    options: Object.fromEntries(
      FORWARDED_FIELDS.flatMap((name) => (data[name] == null ? [] : [[name, data[name]]])),
    ),
    stream: !!data.stream,
    outputTokens: data.max_completion_tokens ?? data.max_tokens ?? Infinity,
  };
}

function toChatMessage(wireMessage: z.infer<typeof WireMessage>): ChatMessage {
  const { role, content, reasoning_content, reasoning_details } = wireMessage;
  if (role === 'tool') return { role, content, callId: wireMessage.tool_call_id ?? '' };
  if (role !== 'assistant') return { role: role === 'user' ? role : 'system', content };
  const echo = {
    ...(reasoning_content && { reasoning_content }),
    ...(reasoning_details && { reasoning_details }),
  };
  return {
    role,
    content,
    echo,
    toolCalls: (wireMessage.tool_calls ?? []).map(({ id, function: call }) => ({ id, ...call })),
  };
}

export const json = (status: number, body: object): GatewayReply => ({
  status,
  type: 'application/json',
  body: JSON.stringify(body),
});

export const refusal = (status: number, message: string, code = 'refused'): GatewayReply =>
  json(status, { error: { message, type: 'invalid_request_error', code } });

/** Builds the reply. A stream is sent in one piece, because a call is settled before the agent sees any of it. */
export function completion(
  { message, usage, cutOff, entry }: ChatReply,
  model: string,
  stream: boolean,
): GatewayReply {
  const calls = message.toolCalls.map(({ id, ...call }, index) => ({
    ...(stream && { index }),
    id,
    type: 'function',
    function: call,
  }));
  const wireMessage = {
    ...message.echo,
    role: 'assistant',
    content: message.content || (calls.length ? null : ''),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
  const finish_reason = cutOff ? 'length' : calls.length ? 'tool_calls' : 'stop';
  const head = { id: `chatcmpl-${entry}`, created: Math.floor(Date.now() / 1000), model };
  const usageFields = usage && {
    usage: {
      prompt_tokens: usage.input,
      completion_tokens: usage.output,
      total_tokens: usage.input + usage.output,
    },
  };
  if (!stream)
    return json(200, {
      ...head,
      object: 'chat.completion',
      choices: [{ index: 0, message: wireMessage, finish_reason }],
      ...usageFields,
    });

  const chunks = [
    { choices: [{ index: 0, delta: wireMessage, finish_reason: null }] },
    { choices: [{ index: 0, delta: {}, finish_reason }], ...usageFields },
  ].map((chunk) => JSON.stringify({ ...head, object: 'chat.completion.chunk', ...chunk }));
  return {
    status: 200,
    type: 'text/event-stream',
    body: [...chunks, '[DONE]'].map((data) => `data: ${data}\n\n`).join(''),
  };
}
