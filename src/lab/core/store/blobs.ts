import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { sortedFiles, type Tree, type TreeFile } from '../tree/tree.ts';
import { MachineError } from '../util/errors.ts';
import { writeAtomic } from '../util/files.ts';
import { sha256 } from '../util/hash.ts';

const RECENT_TREES = 8;
/** Each write waits for an fsync, and the disk can sync several at once. */
const WRITES_AT_ONCE = 16;

type Listing = [path: string, executable: boolean, hash: string][];

/** A content-addressed store: each blob is kept once, under its SHA-256, and is synced to disk before a row can name it. */
export class Blobs {
  /** A cache, since the screens ask for the same hosts' trees repeatedly. */
  private recentTrees: { id: string; tree: Tree }[] = [];

  constructor(private readonly dir: string) {}

  async put(data: Buffer | string): Promise<string> {
    const hash = sha256(data);
    // An existing file of the wrong size is damaged, and is written again.
    const existing = statSync(this.pathOf(hash), { throwIfNoEntry: false });
    if (existing?.size !== Buffer.byteLength(data)) await writeAtomic(this.pathOf(hash), data, this.dir);
    return hash;
  }

  async get(hash: string): Promise<Buffer> {
    const bytes = await readFile(this.pathOf(hash)).catch(() => undefined);
    if (bytes && sha256(bytes) === hash) return bytes;
    throw new MachineError(
      `${this.pathOf(hash)} is missing or damaged. Delete it if it is there, then add the host or qualify the case again.`,
    );
  }

  /** Returns the tree's id, which is the hash of the listing of its files. */
  async putTree(tree: Tree): Promise<string> {
    const contents = new Map([...tree.values()].map(({ hash, bytes }) => [hash, bytes]));
    const limit = pLimit(WRITES_AT_ONCE);
    await Promise.all([...contents.values()].map((bytes) => limit(() => this.put(bytes))));
    const listing: Listing = sortedFiles(tree).map(([path, file]) => [path, file.executable, file.hash]);
    return this.put(JSON.stringify([listing]));
  }

  async getTree(id: string): Promise<Tree> {
    const recent = this.recentTrees.find((each) => each.id === id);
    if (recent) return recent.tree;
    const [listing] = JSON.parse((await this.get(id)).toString()) as [Listing];
    const tree = new Map<string, TreeFile>();
    for (const [path, executable, hash] of listing)
      tree.set(path, { bytes: await this.get(hash), executable, hash });
    this.recentTrees = [{ id, tree }, ...this.recentTrees].slice(0, RECENT_TREES);
    return tree;
  }

  private pathOf(hash: string): string {
    return join(this.dir, hash.slice(0, 2), hash);
  }
}
