import { readFile, rm, stat, writeFile } from 'node:fs/promises';
import { readSettings, type RunningJob } from '../../../core/index.ts';
import { findEngine, type Address, type DockerEngine } from '../docker/engine.ts';
import { withObjects } from '../local/app.ts';
import type { Backend } from '../sandbox.ts';
import { diskBytes, keptFiles } from './files.ts';
import { keptImages } from './images.ts';
import { totalBytes, type CacheItem } from './kept.ts';
import { cacheDir, LayerHolds, readUses, withCache, type Uses, type WorkspaceDir } from './uses.ts';

const DEFAULT_GB = 20;
/**
 * Measuring visits every cached file, so jobs that add no layer measure at most this often, unless the limit changes.
 */
const MEASURE_INTERVAL_MS = 10 * 60_000;
/** How long a finishing job waits for another process to release the cache. */
const CACHE_LOCK_TIMEOUT_MS = 5000;

export interface Evicted {
  removed: Pick<CacheItem, 'kind' | 'name' | 'bytes'>[];
  freedBytes: number;
  keptBytes: number;
  /** The engines that hold layers of this workspace but do not respond. */
  silent: string[];
}

export interface EvictOptions {
  signal: AbortSignal;
  dryRun?: boolean;
  /** An engine to check in addition to those recorded in the cache. */
  engine?: DockerEngine;
}

export const cacheLimit = async (home: WorkspaceDir): Promise<number> =>
  Math.round(((await readSettings(home)).cache_gb ?? DEFAULT_GB) * 1e9);

/**
 * Builds a back end's `hasLayer`, which protects each layer from eviction until the job ends. The cache is then trimmed
 * to its limit.
 */
export function withLayerHolds(
  job: RunningJob,
  has: (layer: string) => boolean | Promise<boolean>,
  engine?: DockerEngine,
): Backend['hasLayer'] {
  const { store, signal } = job;
  const holds = new LayerHolds(store, engine ? JSON.stringify(engine.address) : '', signal);
  let hasGrown = false;
  job.afterwards(async () => {
    await holds.release();
    if (signal.aborted) return;
    const [limit, stamp] = [await cacheLimit(store), cacheDir(store, 'measured')];
    const last = await stat(stamp).catch(() => undefined);
    const isFresh = last && Date.now() - last.mtimeMs < MEASURE_INTERVAL_MS;
    if (!hasGrown && isFresh && (await readFile(stamp, 'utf8')) === String(limit)) return;
    await evict(store, limit, { signal: AbortSignal.timeout(CACHE_LOCK_TIMEOUT_MS) });
    await writeFile(stamp, String(limit));
  });
  return async (layer) => {
    await holds.add(layer);
    const isThere = await has(layer);
    hasGrown ||= !isThere;
    return isThere;
  };
}

/**
 * Removes items that no running job uses, least recently used first, until the cache is within the limit. A limit of 0
 * removes all such items.
 */
export function evict(
  home: WorkspaceDir,
  limit: number,
  { signal, dryRun, engine }: EvictOptions,
): Promise<Evicted> {
  return withCache(home, signal, async () => {
    const uses = await readUses(home);
    const { engines, silent } = await enginesWithLayers(uses, engine);
    const images = (await Promise.all(engines.map((each) => keptImages(home, each, uses)))).flat();
    const result: Evicted = { removed: [], freedBytes: 0, keptBytes: 0, silent: silent.map(hostAt) };
    if (limit) {
      result.keptBytes = totalBytes(images) + (await diskBytes(cacheDir(home)));
      if (result.keptBytes <= limit) return result;
    }

    return withObjects(home, signal, async () => {
      const all = [...images, ...(await keptFiles(home, uses))].sort((a, b) => a.usedAt - b.usedAt);
      const remaining = new Set(uses.held);
      result.keptBytes = totalBytes(all);
      for (const kept of all) {
        const { kind, name, bytes } = kept;
        const isOver = !limit || result.keptBytes > limit;
        if (isOver && !kept.inUse && (dryRun || (await kept.remove()))) {
          result.removed.push({ kind, name, bytes });
          result.freedBytes += bytes;
          result.keptBytes -= bytes;
        } else remaining.add(name);
      }
      for (const [name, { place }] of dryRun ? [] : uses.used)
        if (!remaining.has(name) && !silent.includes(place)) await rm(cacheDir(home, 'used', name));
      return result;
    });
  });
}

const hostAt = (place: string) => (JSON.parse(place) as Address).host;

async function enginesWithLayers(
  { used }: Uses,
  also?: DockerEngine,
): Promise<{ engines: DockerEngine[]; silent: string[] }> {
  const found = new Map(also && [[also.id, also]]);
  const silent: string[] = [];
  for (const place of new Set([...used.values()].flatMap((use) => use.place || []))) {
    const engine = await findEngine([JSON.parse(place) as Address]);
    if (engine) found.set(engine.id, engine);
    else silent.push(place);
  }
  return { engines: [...found.values()], silent };
}
