import type { ModelSettings } from '../../../contract/settings.ts';
import { readKey, withDefaults } from '../../agents/index.ts';
import { addModel, readSettings, settingsFile, type Store } from '../../core/index.ts';

/** A model of settings.yaml, with its preset's and the other defaults filled in. */
export interface ModelDescription {
  name: string;
  model: string;
  baseUrl: string;
  keyVariable: string | null;
  keyMissing: boolean;
  usdPerMillion: NonNullable<ModelSettings['usd_per_million']> | null;
  contextTokens: number;
  maxOutputTokens: number;
}

export function describeModel(name: string, settings: ModelSettings): ModelDescription {
  const { id, baseUrl, keyVariable, contextTokens, maxOutputTokens } = withDefaults(name, settings);
  return {
    name,
    model: id,
    baseUrl,
    keyVariable: keyVariable ?? null,
    keyMissing: keyVariable !== undefined && !readKey(keyVariable),
    usdPerMillion: settings.usd_per_million ?? null,
    contextTokens,
    maxOutputTokens,
  };
}

export async function listModels(
  store: Store,
): Promise<{ file: string; usdPerDay: number | null; models: ModelDescription[] }> {
  const settings = await readSettings(store);
  return {
    file: settingsFile(store),
    usdPerDay: settings.usd_per_day ?? null,
    models: Object.entries(settings.models).map(([name, each]) => describeModel(name, each)),
  };
}

/** Checks a model's settings and writes them to settings.yaml. */
export async function saveModel(
  store: Store,
  name: string,
  settings: ModelSettings,
  { signal = new AbortController().signal, replace }: { signal?: AbortSignal; replace?: boolean },
): Promise<{ file: string; model: ModelDescription }> {
  await addModel(store, name, settings, signal, replace);
  return { file: settingsFile(store), model: describeModel(name, settings) };
}
