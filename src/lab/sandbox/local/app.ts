import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writeAtomic } from '../../base/files.ts';
import { keyOf } from '../../base/hash.ts';
import { tryLease, type Release } from '../../machine/lease.ts';
import type { Leftover } from '../../store/leftovers.ts';
import type { Store } from '../../store/store.ts';
import type { AppOptions, AppSandbox, KeepOptions } from '../sandbox.ts';
import { LocalSandbox, makeScratch } from './sandbox.ts';
import { PLACEHOLDER, Slot, type Layer } from './slot.ts';

const EMPTY: Layer = new Map(['app', 'data', 'home'].map((name) => [name, { kind: 'dir', mode: 0o755 }]));

const layerFile = (store: Store, layer: string) => join(store.dir, 'cache', 'layers', `${layer}.json`);

export const hasLocalLayer = (store: Store, layer: string): boolean => existsSync(layerFile(store, layer));

export async function openLocalApp(
  store: Store,
  { family, layer }: AppOptions,
  envOf: (scratch: string) => Promise<Record<string, string>>,
): Promise<AppSandbox> {
  const files = layer
    ? (new Map(JSON.parse(await readFile(layerFile(store, layer), 'utf8')) as []) as Layer)
    : EMPTY;
  const scratch = await makeScratch(store);
  const env = await envOf(scratch.place);
  const { slot, release } = await freeSlot(store, family);
  const sandbox = new LocalApp(store, scratch, env, slot, release, files);
  await sandbox.open().catch(async (error: unknown) => {
    await sandbox.destroy();
    throw error;
  });
  return sandbox;
}

async function freeSlot(store: Store, family: string): Promise<{ slot: Slot; release: Release }> {
  const slots = join(store.dir, 'cache', 'copies');
  await mkdir(slots, { recursive: true });
  // Node looks upward for a package.json, and must not find one that lies around the workspace.
  await writeFile(join(slots, 'package.json'), '{}\n', { flag: 'wx' }).catch(() => undefined);
  for (let index = 0; ; index++) {
    const root = join(slots, `bw${keyOf(family, index)}`.slice(0, PLACEHOLDER.length));
    const release = await tryLease(root);
    if (release) return { slot: new Slot(root), release };
  }
}

class LocalApp extends LocalSandbox implements AppSandbox {
  private readonly sharedObjects: string;
  private readonly ownObjects: string;

  constructor(
    private readonly workspace: Store,
    scratch: Leftover,
    env: Record<string, string>,
    private readonly slot: Slot,
    private readonly release: Release,
    private files: Layer,
  ) {
    super(workspace, scratch, { root: slot.root, env });
    this.sharedObjects = join(workspace.dir, 'cache', 'objects');
    this.ownObjects = join(scratch.place, 'objects');
  }

  open(): Promise<void> {
    return this.slot.restore(this.files, [this.sharedObjects]);
  }

  async keep(layer: string, { omit = [], check }: KeepOptions = {}): Promise<void> {
    await this.killAll();
    const files = await this.slot.capture(this.sharedObjects);
    for (const path of omit) files.delete(path);
    check?.(
      new Map([...files].flatMap(([path, entry]) => (entry.kind === 'file' ? [[path, entry.hash]] : []))),
    );
    await writeAtomic(layerFile(this.workspace, layer), JSON.stringify([...files]));
  }

  async checkpoint(): Promise<void> {
    await this.killAll();
    this.files = await this.slot.capture(this.ownObjects);
  }

  async reset(): Promise<void> {
    await this.killAll();
    const tmp = join(this.scratch.place, 'tmp');
    await rm(tmp, { recursive: true, force: true });
    await mkdir(tmp);
    await this.slot.restore(this.files, [this.sharedObjects, this.ownObjects], { quick: true });
  }

  override async destroy(): Promise<void> {
    try {
      await super.destroy();
      this.slot.leave();
    } finally {
      this.release();
    }
  }
}
