import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { draftName, sha256 } from '../../core/index.ts';

export const objectPath = (dir: string, hash: string): string => join(dir, hash.slice(0, 2), hash);

/** File contents by their hash. New ones are written to `dir`, and those in `fallbackDir` are only read. */
export class Objects {
  private readonly held = new Map<string, Buffer>();

  constructor(
    private readonly dir: string,
    private readonly fallbackDir?: string,
  ) {}

  /** Keeps contents that are in memory anyway, so that they need no file. They last only as long as this instance. */
  hold(bytes: Buffer): void {
    this.held.set(sha256(bytes), bytes);
  }

  save(hash: string, bytes: Buffer): void {
    const object = objectPath(this.dir, hash);
    if (this.held.has(hash) || fs.existsSync(object)) return;
    const draft = join(this.dir, draftName('object'));
    fs.mkdirSync(dirname(object), { recursive: true });
    fs.writeFileSync(draft, bytes);
    fs.renameSync(draft, object);
  }

  /** Returns a buffer that the caller may change. */
  read(hash: string): Buffer {
    const bytes = this.held.get(hash);
    return bytes ? Buffer.from(bytes) : fs.readFileSync(this.fileOf(hash));
  }

  copy(hash: string, to: string): void {
    const bytes = this.held.get(hash);
    if (bytes) fs.writeFileSync(to, bytes);
    else fs.copyFileSync(this.fileOf(hash), to, fs.constants.COPYFILE_FICLONE);
  }

  private fileOf(hash: string): string {
    const own = objectPath(this.dir, hash);
    return this.fallbackDir && !fs.existsSync(own) ? objectPath(this.fallbackDir, hash) : own;
  }
}
