// Records which layers running jobs hold, and when each was last used. This is kept in files, so that `clean` works
// even if the disk is too full for the database to open.
import { appendFile, mkdir, readFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { draftName, inFolder, listFolder, sweepDrafts, withLease, type Store } from '../../../core/index.ts';

export type WorkspaceDir = Pick<Store, 'dir'>;

export const cacheDir = (home: WorkspaceDir, ...parts: string[]): string => join(home.dir, 'cache', ...parts);

/** Shortens a layer's key to the part that an image's tag contains. */
export const layerName = (key: string): string => key.slice(0, 32);

/** Locks the cache, so that no item comes into use during an eviction. */
export const withCache = <T>(home: WorkspaceDir, signal: AbortSignal, work: () => Promise<T>): Promise<T> =>
  withLease([inFolder(home.dir, 'cache')], signal, work);

/** The layers that one job's back end protects from eviction. The holds end if the job's process dies. */
export class LayerHolds {
  private readonly file: string;
  private readonly held = new Map<string, Promise<void>>();

  /** `place` is the address of the engine that has the layers, or empty for local ones. */
  constructor(
    private readonly home: WorkspaceDir,
    private readonly place: string,
    private readonly signal: AbortSignal,
  ) {
    this.file = cacheDir(home, 'holds', draftName('holds'));
  }

  add(key: string): Promise<void> {
    const name = layerName(key);
    const holding = this.held.get(name) ?? withCache(this.home, this.signal, () => this.write(name));
    this.held.set(name, holding);
    return holding;
  }

  /** Layers that were held first get the latest time of use, so an install is evicted after the builds on top of it. */
  async release(): Promise<void> {
    const now = Date.now();
    for (const [index, name] of [...this.held.keys()].entries()) {
      const at = new Date(now - index);
      await utimes(cacheDir(this.home, 'used', name), at, at).catch(() => undefined);
    }
    await rm(this.file, { force: true });
  }

  private async write(name: string): Promise<void> {
    for (const folder of ['holds', 'used']) await mkdir(cacheDir(this.home, folder), { recursive: true });
    await appendFile(this.file, `${name}\n`);
    await writeFile(cacheDir(this.home, 'used', name), this.place);
  }
}

export interface Uses {
  held: Set<string>;
  /** Layers cached by an older release have no entry. */
  used: Map<string, { at: number; place: string }>;
}

/** Call it inside `withCache`. */
export async function readUses(home: WorkspaceDir): Promise<Uses> {
  const uses: Uses = { held: new Set(), used: new Map() };
  await sweepDrafts(cacheDir(home, 'holds'));
  for (const file of await listFolder(cacheDir(home, 'holds'))) {
    const names = await readFile(cacheDir(home, 'holds', file), 'utf8').catch(() => '');
    for (const name of names.split('\n').filter(Boolean)) uses.held.add(name);
  }
  for (const name of await listFolder(cacheDir(home, 'used'))) {
    const file = cacheDir(home, 'used', name);
    uses.used.set(name, { at: (await stat(file)).mtimeMs, place: await readFile(file, 'utf8') });
  }
  return uses;
}
