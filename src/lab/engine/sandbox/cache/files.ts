// Lists the cache items that are files in the workspace.
import { lstatSync } from 'node:fs';
import { readdir, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { draftName, inFolder, listFolder, tryLease } from '../../../core/index.ts';
import { dropLocalLayer, objectsDir, readLayer, slotsDir } from '../local/app.ts';
import { objectPath } from '../objects.ts';
import { fileHashes, type Layer } from '../slot.ts';
import type { CacheItem } from './kept.ts';
import { cacheDir, layerName, type Uses, type WorkspaceDir } from './uses.ts';

/** Returns undefined on any error, because a running copy may delete its files at any moment. */
function tryLstat(path: string) {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

/** Returns the total size of the files at and below a path. Links are not followed. */
export async function diskBytes(path: string): Promise<number> {
  const info = tryLstat(path);
  if (!info?.isDirectory()) return info?.size ?? 0;
  let bytes = 0;
  for (const entry of await readdir(path, { withFileTypes: true }).catch(() => [])) {
    const below = join(path, entry.name);
    bytes += entry.isDirectory() ? await diskBytes(below) : (tryLstat(below)?.size ?? 0);
  }
  return bytes;
}

async function removeAll(paths: string[]): Promise<boolean> {
  for (const path of paths) await rm(path, { recursive: true, force: true, maxRetries: 3 });
  return true;
}

/** Call this, and each item's `remove`, inside `withCache` and `withObjects`. */
export async function keptFiles(home: WorkspaceDir, uses: Uses): Promise<CacheItem[]> {
  const layers = await keptLayers(home, uses);
  return [
    ...layers,
    ...(await keptBuildCaches(home, uses)),
    ...(await keptCopies(home)),
    ...(await keptDownloads(home, uses, layers)),
  ];
}

async function cachedFilesIn(home: WorkspaceDir, { held, used }: Uses, folder: string, extension: string) {
  const names = (await listFolder(cacheDir(home, folder))).filter((file) => file.endsWith(extension));
  return names.map((file) => {
    const [path, key] = [cacheDir(home, folder, file), basename(file, extension)];
    const [name, info] = [layerName(key), tryLstat(path)];
    const usedAt = used.get(name)?.at ?? info?.mtimeMs ?? 0;
    return { path, key, name, bytes: info?.size ?? 0, usedAt, inUse: held.has(name) };
  });
}

/** Layers share objects. Each object is counted for, and removed with, the last of its layers to be evicted. */
async function keptLayers(home: WorkspaceDir, uses: Uses): Promise<CacheItem[]> {
  const objects = objectsDir(home);
  const unclaimed = new Set<string>();
  for (const folder of await listFolder(objects))
    for (const hash of await listFolder(join(objects, folder))) unclaimed.add(hash);
  const objectFiles = (hashes: string[], bytes = 0) => {
    const paths = hashes.map((hash) => objectPath(objects, hash));
    return { paths, bytes: paths.reduce((sum, path) => sum + (tryLstat(path)?.size ?? 0), bytes) };
  };

  const kept: CacheItem[] = [];
  const layers = await cachedFilesIn(home, uses, 'layers', '.json');
  layers.sort((a, b) => Number(b.inUse) - Number(a.inUse) || b.usedAt - a.usedAt);
  for (const { key, name, usedAt, inUse, bytes: listed } of layers) {
    const layer = await readLayer(home, key).catch((error: unknown): Layer => {
      // A cold copy's layer is deleted with the copy, and a power cut may leave a truncated listing.
      if (error instanceof SyntaxError || !tryLstat(cacheDir(home, 'layers', `${key}.json`)))
        return new Map();
      throw error;
    });
    const { paths, bytes } = objectFiles(
      [...fileHashes(layer).values()].filter((hash) => unclaimed.delete(hash)),
      listed,
    );
    const remove = () => dropLocalLayer(home, key).then(() => removeAll(paths));
    // Oldest first. Of two layers with the same time, the one that was not assigned their shared objects is evicted
    // first.
    kept.unshift({ kind: 'layer', name, bytes, usedAt, inUse, remove });
  }
  if (!unclaimed.size) return kept;
  const { paths, bytes } = objectFiles([...unclaimed]);
  return [
    { kind: 'stray files', name: 'objects', bytes, usedAt: 0, inUse: false, remove: () => removeAll(paths) },
    ...kept,
  ];
}

const keptBuildCaches = async (home: WorkspaceDir, uses: Uses): Promise<CacheItem[]> =>
  (await cachedFilesIn(home, uses, 'builds', '.tar')).map(({ path, name, bytes, usedAt, inUse }) => ({
    kind: 'build cache',
    name,
    bytes,
    usedAt,
    inUse,
    remove: () => removeAll([path]),
  }));

async function keptCopies(home: WorkspaceDir): Promise<CacheItem[]> {
  const kept: CacheItem[] = [];
  for (const name of (await listFolder(slotsDir(home))).filter((each) => /^bw[0-9a-f]+$/.test(each))) {
    const root = join(slotsDir(home), name);
    const record = tryLstat(`${root}.json`);
    const release = await tryLease(inFolder(slotsDir(home), name));
    release?.();
    kept.push({
      kind: 'copy',
      name,
      bytes: (await diskBytes(root)) + (record?.size ?? 0),
      usedAt: record?.mtimeMs ?? 0,
      inUse: !release,
      async remove() {
        const releaseSlot = await tryLease(inFolder(slotsDir(home), name));
        return !!releaseSlot && removeAll([`${root}.json`, root]).finally(releaseSlot);
      },
    });
  }
  return kept;
}

/**
 * An install may refer to the download cache, as Yarn's does, so downloads are evicted only after every local layer.
 */
async function keptDownloads(
  home: WorkspaceDir,
  { held, used }: Uses,
  layers: CacheItem[],
): Promise<CacheItem[]> {
  const path = cacheDir(home, 'downloads');
  const info = tryLstat(path);
  if (!info) return [];
  async function remove(): Promise<boolean> {
    // Rename first, so that no package manager sees a half-deleted store.
    const draft = cacheDir(home, draftName('downloads'));
    await rename(path, draft);
    return removeAll([draft]);
  }
  const usedAt = Math.max(info.mtimeMs, ...layers.map((layer) => layer.usedAt)) + 1;
  const inUse = [...held].some((name) => !used.get(name)?.place);
  return [{ kind: 'downloads', name: 'packages', bytes: await diskBytes(path), usedAt, inUse, remove }];
}
