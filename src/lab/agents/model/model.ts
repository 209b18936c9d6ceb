import { toMicros } from '../../../contract/money.ts';
import {
  DEFAULT_CONTEXT_TOKENS,
  type LimitField,
  type ModelSettings,
  type Prices,
} from '../../../contract/settings.ts';
import { InputError, readSettings, settingsFile, someOf, type Store } from '../../core/index.ts';
import { keyFor } from './keys.ts';
import { PRESETS } from './presets.ts';

/** A model of settings.yaml with its defaults filled in. It is plain data, and holds no key. */
export interface Model {
  name: string;
  /** The provider's name for the model. */
  id: string;
  baseUrl: string;
  keyVariable?: string;
  prices: Prices;
  contextTokens: number;
  maxOutputTokens: number;
  limitField: LimitField;
  reportsCost: boolean;
  timeoutMs: number;
  /** The pause before the first retry. Each later one doubles it. */
  backOffMs: number;
  /** The workspace's `usd_per_day`, in micro-dollars. */
  dayCap: number | undefined;
}

export const HOW_TO_ADD =
  'bugwalk models add <name> --preset <preset> --model <id> --input <usd> --output <usd>';

export function withDefaults(name: string, settings: ModelSettings): Omit<Model, 'prices' | 'dayCap'> {
  const preset = settings.preset && PRESETS[settings.preset];
  const baseUrl = (settings.base_url ?? preset?.baseUrl ?? '').replace(/(\/chat\/completions)?\/*$/, '');
  // A vendor's quirks apply wherever its address is used. Its key is sent to no other server, unless `api_key_env`
  // names it.
  const isVendorAddress = !!preset && URL.parse(baseUrl)?.origin === new URL(preset.baseUrl).origin;
  const quirks = preset ?? Object.values(PRESETS).find((each) => each.baseUrl === baseUrl);
  const contextTokens = settings.context_tokens ?? DEFAULT_CONTEXT_TOKENS;
  return {
    name,
    id: settings.model,
    baseUrl,
    keyVariable: settings.api_key_env ?? (isVendorAddress ? preset.keyVariable : undefined),
    contextTokens,
    maxOutputTokens: settings.max_output_tokens ?? Math.min(8192, Math.floor(contextTokens / 4)),
    limitField: settings.output_limit_field ?? quirks?.limitField ?? 'max_tokens',
    reportsCost: quirks?.reportsCost ?? false,
    timeoutMs: Math.ceil((settings.timeout_seconds ?? 600) * 1000),
    backOffMs: 1000,
  };
}

/** Returns a model that is ready to be called: it has a price, and its key is set. */
export async function findModel(store: Store, name: string): Promise<Model> {
  const file = settingsFile(store);
  const { models, usd_per_day } = await readSettings(store);
  const settings = Object.hasOwn(models, name) ? models[name] : undefined;
  if (!settings) {
    const names = Object.keys(models);
    const known = names.length ? `${file} has ${someOf(names, 10)}` : `${file} is missing or names none`;
    throw new InputError(`There is no model named ${name}: ${known}. Add it with:\n  ${HOW_TO_ADD}`);
  }
  if (!settings.usd_per_million) {
    throw new InputError(
      `The model ${name} has no price, so no budget could hold. In ${file}, give it ` +
        '`usd_per_million: { input: 0.10, output: 0.40 }` with its own prices, or with 0 for a local model.',
    );
  }
  const model = withDefaults(name, settings);
  if (model.maxOutputTokens >= model.contextTokens) {
    throw new InputError(
      `The model ${name} has no room for a prompt: \`max_output_tokens\` is ${model.maxOutputTokens} and ` +
        `\`context_tokens\` is ${model.contextTokens}. In ${file}, lower the first or raise the second.`,
    );
  }
  keyFor(model);
  const dayCap = usd_per_day === undefined ? undefined : toMicros(usd_per_day);
  return { ...model, prices: settings.usd_per_million, dayCap };
}

/** Returns the settings that affect a model's answers, for the key of resumable work. Prices and timeouts do not. */
export const modelIdentity = ({ name, id, baseUrl, contextTokens, maxOutputTokens }: Model): unknown[] => [
  name,
  id,
  baseUrl,
  contextTokens,
  maxOutputTokens,
];
