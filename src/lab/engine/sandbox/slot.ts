import * as fs from 'node:fs';
import { basename, dirname } from 'node:path';
import { sha256 } from '../../core/index.ts';
import type { Objects } from './objects.ts';
import type { ResetOptions } from './sandbox.ts';
import { yieldOccasionally } from './yield.ts';

export type LayerEntry =
  | { kind: 'dir'; mode: number }
  | { kind: 'link'; target: string }
  | { kind: 'file'; hash: string; mode: number; mtime: number; relocate?: true };

/** A snapshot of a folder: entries by path, parents first. File contents are stored as objects named by their hash. */
export type Layer = Map<string, LayerEntry>;

/** Every slot's folder name has this length, so that one name can replace another even inside a binary file. */
export const PLACEHOLDER = 'bw-any-slot-name';

/**
 * Matches an installed package, or `node_modules/.bin`. Other dot folders in `node_modules` are tools' data, and do not
 * match.
 */
const PACKAGE =
  /^(.*?\/)??(node_modules\/(\.pnpm\/[^/]+|\.bin|@[^/]+\/[^/]+|[^./][^/]*)|site-packages\/[^/]+)(?=\/|$)/;
const CACHE_IN_PACKAGE = /\/(__pycache__|node_modules\/\.(?!pnpm|bin)[^/]+)(\/|$)/;

/** Used as the hash of a file whose contents were not read. */
const UNREAD = '';

/**
 * A reusable folder that holds one copy's files at a time, and shares none with other copies. Copying all of
 * `node_modules` for each copy would be slow, so `restore` rewrites only what differs from the layer. A file counts as
 * untouched if its change time (ctime) is the same, because no process can set that back.
 *
 * Installs and builds write their own path into their output. In a layer, the slot's name is replaced by a placeholder,
 * so that each copy's files refer to that copy and never to another copy's source.
 */
export class Slot {
  private readonly name: string;
  /** False in a container, where every copy has the same path. */
  private readonly hasOwnPath: boolean;
  private known = new Map<string, { entry: LayerEntry; stamp: string }>();

  constructor(readonly root: string) {
    this.name = basename(root);
    this.hasOwnPath = this.name.length === PLACEHOLDER.length;
    try {
      this.known = new Map(JSON.parse(fs.readFileSync(`${root}.json`, 'utf8')) as []);
    } catch {
      // With no record, every file counts as changed.
    }
  }

  /** Saves the record of its files, for the next process that gets this slot. */
  saveRecord(): void {
    fs.writeFileSync(`${this.root}.json`, JSON.stringify([...this.known]));
  }

  /**
   * Makes the folder match the layer. Returns the files that it could not restore because the layer has them as unread.
   */
  async restore(
    whole: Layer,
    objects: Objects,
    { skipPackages }: ResetOptions = {},
  ): Promise<[path: string, executable: boolean][]> {
    const layer = skipPackages ? outsidePackages(whole) : whole;
    fs.mkdirSync(this.root, { recursive: true });
    const present = new Set<string>();
    await this.walk('', (path, info) => {
      const wanted = layer.get(path);
      if (wanted?.kind === 'dir' && info.isDirectory()) {
        if ((info.mode & 0o777) !== wanted.mode) fs.chmodSync(this.fullPath(path), wanted.mode);
        present.add(path);
        return !(skipPackages && PACKAGE.test(path));
      }
      if (wanted && sameEntry(this.unchanged(path, info), wanted)) present.add(path);
      else fs.rmSync(this.fullPath(path), { recursive: true, force: true });
      return false;
    });
    if (!skipPackages) {
      for (const path of this.known.keys()) if (!present.has(path)) this.known.delete(path);
    } else if ([...layer.keys()].some((path) => !present.has(path) && PACKAGE.test(path))) {
      return this.restore(whole, objects);
    }

    const missing: [string, boolean][] = [];
    for (const [path, entry] of layer) {
      if (present.has(path)) continue;
      if (entry.kind === 'file' && entry.hash === UNREAD) missing.push([path, !!(entry.mode & 0o100)]);
      else this.create(path, entry, objects);
      await yieldOccasionally();
    }
    return missing;
  }

  /**
   * Returns its files as a layer, storing new contents in `objects`. Package files last changed before the time
   * `unreadBefore` are listed but not read: a container has them in its image, and copying them all would be slow.
   */
  async capture(objects?: Objects, unreadBefore = 0): Promise<Layer> {
    const layer: Layer = new Map();
    await this.walk('', (path, info) => {
      const known = this.unchanged(path, info);
      const entry: LayerEntry | undefined =
        known && (known.kind !== 'file' || known.hash !== UNREAD)
          ? known
          : info.isFile() && info.ctimeMs < unreadBefore && PACKAGE.test(path)
            ? { kind: 'file', hash: UNREAD, mode: info.mode & 0o777, mtime: info.mtimeMs }
            : this.describe(path, info, objects);
      if (entry) layer.set(path, entry);
      if (entry && entry.kind !== 'dir') this.known.set(path, { entry, stamp: changeStamp(info) });
      return info.isDirectory();
    });
    return layer;
  }

  /** Returns the hashes of the unchanged files by path. Installed packages are skipped. */
  async untouched(): Promise<Map<string, string>> {
    const hashes = new Map<string, string>();
    await this.walk('', (path, info) => {
      if (PACKAGE.test(path)) return false;
      const entry = this.unchanged(path, info);
      if (entry?.kind === 'file') hashes.set(path, entry.hash);
      return info.isDirectory();
    });
    return hashes;
  }

  /** The installed packages in which a file was added, removed or touched since it held this layer. */
  async touchedPackages(layer: Layer): Promise<string[]> {
    const touched: string[] = [];
    const present = new Set<string>();
    await this.walk('', (path, info) => {
      present.add(path);
      if (!info.isDirectory() && !this.unchanged(path, info)) touched.push(path);
      return info.isDirectory();
    });
    for (const path of layer.keys()) if (!present.has(path)) touched.push(path);
    const names = touched.flatMap((path) =>
      CACHE_IN_PACKAGE.test(path) ? [] : (PACKAGE.exec(path)?.[0] ?? []),
    );
    return [...new Set(names)];
  }

  private describe(path: string, info: fs.Stats, objects?: Objects): LayerEntry | undefined {
    if (info.isDirectory()) return { kind: 'dir', mode: (info.mode & 0o777) | 0o700 };
    if (info.isSymbolicLink()) {
      const target = fs.readlinkSync(this.fullPath(path));
      return { kind: 'link', target: this.hasOwnPath ? target.replaceAll(this.name, PLACEHOLDER) : target };
    }
    if (!info.isFile()) return undefined;
    const bytes = fs.readFileSync(this.fullPath(path));
    const relocate = this.hasOwnPath && overwrite(bytes, this.name, PLACEHOLDER);
    const hash = sha256(bytes);
    objects?.save(hash, bytes);
    return {
      kind: 'file',
      hash,
      mode: info.mode & 0o777,
      mtime: info.mtimeMs,
      ...(relocate && { relocate }),
    };
  }

  private create(path: string, entry: LayerEntry, objects: Objects): void {
    const full = this.fullPath(path);
    if (entry.kind === 'dir') return void fs.mkdirSync(full, { mode: entry.mode });
    if (entry.kind === 'link') {
      fs.symlinkSync(entry.target.replaceAll(PLACEHOLDER, this.name), full);
    } else {
      if (entry.relocate) {
        const bytes = objects.read(entry.hash);
        overwrite(bytes, PLACEHOLDER, this.name);
        fs.writeFileSync(full, bytes);
      } else {
        objects.copy(entry.hash, full);
      }
      fs.chmodSync(full, entry.mode);
      fs.utimesSync(full, entry.mtime / 1000, entry.mtime / 1000);
    }
    this.known.set(path, { entry, stamp: changeStamp(fs.lstatSync(full)) });
  }

  private unchanged(path: string, info: fs.Stats): LayerEntry | undefined {
    const known = this.known.get(path);
    return known?.stamp === changeStamp(info) ? known.entry : undefined;
  }

  /** Descends into a folder when `visit` returns true. */
  private async walk(prefix: string, visit: (path: string, info: fs.Stats) => boolean): Promise<void> {
    for (const name of fs.readdirSync(this.fullPath(prefix))) {
      const path = prefix + name;
      if (visit(path, fs.lstatSync(this.fullPath(path)))) await this.walk(`${path}/`, visit);
      else await yieldOccasionally();
    }
  }

  private fullPath(path: string): string {
    return `${this.root}/${path}`;
  }
}

const layersOutsidePackages = new WeakMap<Layer, Layer>();

/** The layer with each package's own folder, and nothing that is in one. */
function outsidePackages(layer: Layer): Layer {
  const outside =
    layersOutsidePackages.get(layer) ?? new Map([...layer].filter(([path]) => !PACKAGE.test(dirname(path))));
  layersOutsidePackages.set(layer, outside);
  return outside;
}

export const fileHashes = (layer: Layer): Map<string, string> =>
  new Map([...layer].flatMap(([path, entry]) => (entry.kind === 'file' ? [[path, entry.hash]] : [])));

const changeStamp = (info: fs.Stats) => `${info.ino}:${info.size}:${info.mtimeMs}:${info.ctimeMs}`;

const sameEntry = (a: LayerEntry | undefined, b: LayerEntry) =>
  a === b || JSON.stringify(a) === JSON.stringify(b);

/** Replaces a word with another of the same length, in place. Returns whether it was found. */
function overwrite(bytes: Buffer, word: string, replacement: string): boolean {
  const first = bytes.indexOf(word);
  for (let at = first; at >= 0; at = bytes.indexOf(word, at + word.length)) bytes.write(replacement, at);
  return first >= 0;
}
