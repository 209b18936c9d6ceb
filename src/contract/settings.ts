import { z } from 'zod';
import { text } from './fields.ts';

export const PresetName = z.enum(['nebius', 'openai', 'openrouter', 'ollama', 'llama.cpp', 'vllm']);
export type PresetName = z.infer<typeof PresetName>;

export const LimitField = z.enum(['max_tokens', 'max_completion_tokens']);
export type LimitField = z.infer<typeof LimitField>;

const KEEP_KEYS_OUT = 'Put the key in an environment variable, and set `api_key_env` to its name';

/** Vendors' keys start with `sk-` or hold a long run of letters and digits; names and words do neither. */
export const LIKE_A_KEY = /\bsk-[\w-]{8}|[A-Za-z0-9]{24}/;

const noKey = z
  .unknown()
  .refine(() => false, { error: `must go: keys are never kept in this file. ${KEEP_KEYS_OUT}` })
  .optional();

const address = text
  .refine((url) => /^https?:\/\//i.test(url) && URL.canParse(url), {
    error: 'must be an address such as http://127.0.0.1:8080/v1',
    abort: true,
  })
  .refine((url) => !/^\w+:\/\/[^/]*@|[?#]/.test(url), {
    error: `may hold no login and nothing after a ? or #. ${KEEP_KEYS_OUT}`,
  });

const keyVariable = text.refine((name) => /^[A-Za-z_]\w*$/.test(name) && !LIKE_A_KEY.test(name), {
  error: `must be a name such as SMALL_KEY, never the key itself. ${KEEP_KEYS_OUT}`,
});

const price = z.number().min(0).max(100_000);

export const Prices = z.strictObject({
  input: price,
  output: price,
  /** For input that was read from the provider's cache, or written to it. Both are `input` by default. */
  cached_input: price.optional(),
  cache_write: price.optional(),
});
export type Prices = z.infer<typeof Prices>;

export const ModelSettings = z
  .strictObject({
    preset: PresetName.optional(),
    base_url: address.optional(),
    model: text,
    api_key_env: keyVariable.optional(),
    api_key: noKey,
    /** Optional here so that the file's other models still work. A model without prices is refused when it is used. */
    usd_per_million: Prices.optional(),
    context_tokens: z.number().int().min(512).max(100_000_000).optional(),
    max_output_tokens: z.number().int().min(1).max(100_000_000).optional(),
    output_limit_field: LimitField.optional(),
    timeout_seconds: z.number().positive().max(86_400).optional(),
  })
  .refine((model) => model.preset ?? model.base_url, { error: 'needs a `base_url` or a `preset`' });
export type ModelSettings = z.infer<typeof ModelSettings>;

/** A command-line agent. It runs in the app's container, and reaches its model through the lab's gateway. */
export const AgentSettings = z.strictObject({
  /** Runs in the app's folder. Optional for a preset, which has its own command. */
  command: text.optional(),
  /** Runs once as root, with network, as the agent's image is made. */
  install: text.optional(),
  /** A folder of this machine, which the image gets as /opt/agent before the install. */
  from: text.optional(),
  env: z
    .record(
      z.string().regex(/^[A-Za-z_]\w*$/),
      z.union([z.string(), z.number(), z.boolean()]).transform(String),
    )
    .optional(),
});
export type AgentSettings = z.infer<typeof AgentSettings>;

export const DEFAULT_CONTEXT_TOKENS = 32_768;

export const SEARCH_KEY = 'TAVILY_API_KEY';

/** `settings.yaml` */
export const Settings = z.strictObject({
  version: z.literal(1),
  /** The most that all of the workspace's jobs may spend in one UTC day. */
  usd_per_day: z.number().min(0).max(1_000_000).optional(),
  /** Where the user's own code runs, unless a flag or BUGWALK_SANDBOX says otherwise. */
  sandbox: z.enum(['local', 'docker']).optional(),
  /** The size limit on cached installs, builds and downloads. */
  cache_gb: z.number().min(0).max(1_000_000).optional(),
  api_key: noKey,
  models: z.record(z.string(), ModelSettings).default({}),
  agents: z.record(z.string(), AgentSettings).optional(),
  /** Settings for web search with Tavily. */
  search: z
    .strictObject({
      base_url: address.optional(),
      api_key_env: keyVariable.optional(),
      api_key: noKey,
      usd_per_credit: price.optional(),
    })
    .optional(),
});
export type Settings = z.infer<typeof Settings>;
