import { z } from 'zod';
import type { Usage } from '../../../contract/model.ts';
import { toMicros } from '../../../contract/money.ts';
import type { Prices } from '../../../contract/settings.ts';
import { microsFor } from '../ledger/money.ts';

interface PricedModel {
  prices: Prices;
  contextTokens: number;
  maxOutputTokens: number;
  reportsCost: boolean;
}

/** Tokens that a chat template may add: a preamble that explains tools, and markers around each message. */
const TEMPLATE_TOKENS = 1024;
const MESSAGE_TOKENS = 16;
/** A request with more bytes than this for each token of context is not sent, which bounds a call's cost. */
const MAX_BYTES_PER_TOKEN = 4;

/**
 * Returns an upper bound on a request's input tokens, since no token is shorter than a byte. Tools are counted
 * indented, as templates print them.
 */
export function inputBound(body: {
  messages: unknown[];
  tools?: unknown[];
  response_format?: object;
}): number {
  const { messages, tools = [], response_format: format } = body;
  const schemas = JSON.stringify(tools, null, 1) + (format ? JSON.stringify(format, null, 1) : '');
  const bytes = Buffer.byteLength(JSON.stringify(messages) + schemas);
  return bytes + MESSAGE_TOKENS * messages.length + TEMPLATE_TOKENS;
}

export const largestInput = ({ contextTokens }: PricedModel): number =>
  contextTokens * MAX_BYTES_PER_TOKEN + TEMPLATE_TOKENS;

/** Returns the most that a call with `inputTokens` can cost, or by default the most that any call can. */
export function worstCaseMicros(model: PricedModel, inputTokens = largestInput(model)): number {
  const { input, cached_input = 0, cache_write = 0, output } = model.prices;
  return microsFor(
    [inputTokens, Math.max(input, cached_input, cache_write)],
    [model.maxOutputTokens, output],
  );
}

const count = z.number().int().min(0).max(1e9);
const optionalCount = count.catch(0);
const usd = z.number().min(0).max(1e6).catch(0);

const ReportedUsage = z.object({
  // No prompt is empty, so zero means that the server does not count tokens.
  prompt_tokens: count.min(1),
  completion_tokens: count,
  total_tokens: optionalCount,
  prompt_tokens_details: z
    .object({ cached_tokens: optionalCount, cache_write_tokens: optionalCount })
    .catch({ cached_tokens: 0, cache_write_tokens: 0 }),
  completion_tokens_details: z.object({ reasoning_tokens: optionalCount }).catch({ reasoning_tokens: 0 }),
  cost: usd,
  is_byok: z.boolean().catch(false),
  cost_details: z.object({ upstream_inference_cost: usd }).catch({ upstream_inference_cost: 0 }),
});

export interface Bill {
  usage: Usage;
  micros: number;
}

/** Returns the cost of a reply's `usage`, or undefined if that is missing or implausible. */
export function billForUsage(
  model: PricedModel,
  reported: unknown,
  wroteAnything: boolean,
): Bill | undefined {
  const { data } = ReportedUsage.safeParse(reported);
  if (!data) return undefined;
  const { prompt_tokens: input, completion_tokens: completion } = data;
  const { cached_tokens: cachedInput, cache_write_tokens } = data.prompt_tokens_details;
  const reasoning = data.completion_tokens_details.reasoning_tokens;
  // OpenAI includes reasoning tokens in `completion_tokens`. Other providers count them apart, which `total_tokens`
  // reveals.
  const output = Math.max(data.total_tokens - input, completion + (reasoning > completion ? reasoning : 0));
  if (cachedInput > input || (wroteAnything && output === 0)) return undefined;

  const { prices } = model;
  const cacheWrites = Math.min(cache_write_tokens, input - cachedInput);
  const priced = microsFor(
    [input - cachedInput - cacheWrites, prices.input],
    [cachedInput, prices.cached_input ?? prices.input],
    [cacheWrites, prices.cache_write ?? prices.input],
    [output, prices.output],
  );
  // With the user's own key for the provider behind it, OpenRouter's `cost` is only its fee.
  const cost = data.cost + (data.is_byok ? data.cost_details.upstream_inference_cost : 0);
  // Take the higher of the two, since a router may pick a more expensive provider.
  const micros = Math.max(priced, model.reportsCost ? toMicros(cost) : 0);
  return { usage: { input, cachedInput, output, reasoning }, micros };
}
