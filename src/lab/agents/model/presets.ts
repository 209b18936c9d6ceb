import type { LimitField, PresetName } from '../../../contract/settings.ts';

export interface Preset {
  baseUrl: string;
  keyVariable?: string;
  /** Defaults to `max_tokens`, the only field that Ollama documents. OpenAI's reasoning models refuse that one. */
  limitField?: LimitField;
  /** Whether the provider's replies give their cost in dollars, as `usage.cost`. */
  reportsCost?: boolean;
}

export const PRESETS: Record<PresetName, Preset> = {
  nebius: { baseUrl: 'https://api.tokenfactory.nebius.com/v1', keyVariable: 'NEBIUS_API_KEY' },
  openai: {
    baseUrl: 'https://api.openai.com/v1',
    keyVariable: 'OPENAI_API_KEY',
    limitField: 'max_completion_tokens',
  },
  openrouter: {
    baseUrl: 'https://openrouter.ai/api/v1',
    keyVariable: 'OPENROUTER_API_KEY',
    reportsCost: true,
  },
  ollama: { baseUrl: 'http://127.0.0.1:11434/v1' },
  'llama.cpp': { baseUrl: 'http://127.0.0.1:8080/v1' },
  vllm: { baseUrl: 'http://127.0.0.1:8000/v1' },
};
