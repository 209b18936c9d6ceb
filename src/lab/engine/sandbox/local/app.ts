import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  inFolder,
  keyOf,
  tryLease,
  withLease,
  writeAtomic,
  type Leftover,
  type Release,
  type Store,
} from '../../../core/index.ts';
import { Objects } from '../objects.ts';
import type { AppOptions, AppSandbox, Files, KeepOptions, ResetOptions } from '../sandbox.ts';
import { fileHashes, PLACEHOLDER, Slot, type Layer, type LayerEntry } from '../slot.ts';
import { MAX_SYNC_BYTES, yieldOccasionally } from '../yield.ts';
import { LocalSandbox, makeTempFolder, removeLocalLeftovers, removeScratch } from './sandbox.ts';

type Home = Pick<Store, 'dir'>;

const EMPTY: Layer = new Map(['app', 'data', 'home'].map((name) => [name, { kind: 'dir', mode: 0o755 }]));

const layerFile = (store: Home, layer: string) => join(store.dir, 'cache', 'layers', `${layer}.json`);
export const objectsDir = (store: Home): string => join(store.dir, 'cache', 'objects');
export const slotsDir = (store: Home): string => join(store.dir, 'cache', 'copies');

/**
 * Locks the object store. A layer's objects are written before its listing, and must not be evicted as stray files in
 * between.
 */
export const withObjects = <T>(store: Home, signal: AbortSignal, work: () => Promise<T>): Promise<T> =>
  withLease([inFolder(store.dir, 'objects')], signal, work);

export const hasLocalLayer = (store: Store, layer: string): boolean => existsSync(layerFile(store, layer));

export const dropLocalLayer = (store: Home, layer: string): Promise<void> =>
  rm(layerFile(store, layer), { force: true });

export const readLayer = async (store: Home, layer: string): Promise<Layer> =>
  new Map(JSON.parse(await readFile(layerFile(store, layer), 'utf8')) as [string, LayerEntry][]);

export async function openLocalApp(
  { store, signal }: { store: Store; signal: AbortSignal },
  { family, layer }: AppOptions,
  makeEnv: (scratch: string) => Promise<Record<string, string>>,
): Promise<LocalSandbox & AppSandbox> {
  const files = layer ? await readLayer(store, layer) : EMPTY;
  const scratch = await makeTempFolder(store);
  let sandbox: LocalApp | undefined;
  try {
    const env = await makeEnv(scratch.place);
    const { slot, release } = await freeSlot(store, family);
    sandbox = new LocalApp(store, scratch, env, slot, release, files, signal);
    // A killed lab releases its slot at once, but its app may still be running there and could write into this copy.
    await removeLocalLeftovers(store);
    await slot.restore(files, new Objects(objectsDir(store)));
    return sandbox;
  } catch (error) {
    await (sandbox?.destroy() ?? removeScratch(store, scratch));
    throw error;
  }
}

/** Takes the first free slot, so that a family used by one sandbox at a time always gets the same path. */
async function freeSlot(store: Store, family: string): Promise<{ slot: Slot; release: Release }> {
  const slots = slotsDir(store);
  await mkdir(slots, { recursive: true });
  // Node searches parent folders for a package.json, and must not find one outside the workspace.
  await writeFile(join(slots, 'package.json'), '{}\n', { flag: 'wx' }).catch(() => undefined);
  for (let index = 0; ; index++) {
    const name = `bw${keyOf(family, index)}`.slice(0, PLACEHOLDER.length);
    const release = await tryLease(inFolder(slots, name));
    if (release) return { slot: new Slot(join(slots, name)), release };
  }
}

class LocalApp extends LocalSandbox implements AppSandbox {
  private readonly ownObjects: Objects;

  constructor(
    store: Store,
    scratch: Leftover,
    env: Record<string, string>,
    private readonly slot: Slot,
    private readonly release: Release,
    private files: Layer,
    private readonly signal: AbortSignal,
  ) {
    super(store, scratch, { root: slot.root, env });
    this.ownObjects = new Objects(join(scratch.place, 'objects'), objectsDir(store));
  }

  override async put(files: Files): Promise<void> {
    const all = [...files];
    for (const [, { bytes }] of all) {
      if (bytes.length <= MAX_SYNC_BYTES) this.ownObjects.hold(bytes);
      await yieldOccasionally();
    }
    return super.put(all);
  }

  async keep(layer: string, { omit = [], check }: KeepOptions = {}): Promise<void> {
    await this.killAll();
    await withObjects(this.store, this.signal, async () => {
      const files = await this.slot.capture(new Objects(objectsDir(this.store)));
      for (const path of omit) files.delete(path);
      for (const path of check?.(fileHashes(files)) ?? []) files.delete(path);
      await writeAtomic(layerFile(this.store, layer), JSON.stringify([...files]));
    });
  }

  async checkpoint(): Promise<void> {
    await this.killAll();
    await this.network?.forgetListeners?.();
    this.files = await this.slot.capture(this.ownObjects);
  }

  async reset(options?: ResetOptions): Promise<void> {
    await this.killAll();
    await this.network?.forgetListeners?.();
    await this.emptyTmp();
    await this.slot.restore(this.files, this.ownObjects, options);
  }

  async untouched(): Promise<Map<string, string>> {
    await this.killAll();
    return this.slot.untouched();
  }

  touchedPackages(): Promise<string[]> {
    return this.slot.touchedPackages(this.files);
  }

  override async destroy(): Promise<void> {
    try {
      await super.destroy();
      this.slot.saveRecord();
    } finally {
      this.release();
    }
  }
}
