import { readdir, readFile, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { pack, type Header } from 'tar-stream';
import {
  builtModules,
  dependencyPath,
  keyOf,
  playwrightCli,
  sha256,
  versionAt,
  type Store,
} from '../../../core/index.ts';
import { objectsDir, readLayer, slotsDir } from '../local/app.ts';
import { objectPath } from '../objects.ts';
import { PLACEHOLDER } from '../slot.ts';
import { LAB, ROOT, SANDBOX_AGENT, USERS } from './container.ts';

type Entry = [Partial<Header> & { name: string }, Buffer?];

function toTarStream(entries: AsyncIterable<Entry>): Readable {
  const tar = pack();
  void (async () => {
    for await (const [header, bytes = Buffer.alloc(0)] of entries) {
      await new Promise<void>((resolve, reject) =>
        tar.entry(header, bytes, (error) => (error ? reject(error) : resolve())),
      );
    }
    tar.finalize();
  })().catch((error: Error) => tar.destroy(error));
  return Readable.from(tar, { objectMode: false });
}

async function* filesIn(folder: string, as: string): AsyncGenerator<Entry> {
  for (const name of (await readdir(folder, { recursive: true })).sort()) {
    const info = await stat(join(folder, name));
    if (info.isFile())
      yield [
        { name: `${as}/${name.replaceAll('\\', '/')}`, mode: 0o755 },
        await readFile(join(folder, name)),
      ];
  }
}

/** The sandbox agent, with the modules that it imports. */
async function* agentFiles(): AsyncGenerator<Entry> {
  yield [{ name: `${LAB}/dist/package.json` }, Buffer.from('{"type":"module"}')];
  for (const [path, bytes] of (await builtModules([SANDBOX_AGENT])).files)
    yield [{ name: `${LAB}/${path}`, mode: 0o755 }, bytes];
}

/** A cache key that changes whenever the contents of `labArchive` do. */
export async function labArchiveKey(): Promise<string> {
  const hashes = [];
  for await (const [{ name }, bytes = ''] of agentFiles()) hashes.push(name, sha256(bytes));
  return keyOf(hashes, versionAt(dirname(playwrightCli())));
}

/** A tar of the agent and the lab's Playwright. */
export function labArchive(): Readable {
  async function* entries(): AsyncGenerator<Entry> {
    yield* agentFiles();
    let from: string | undefined;
    for (const name of ['@playwright/test', 'playwright', 'playwright-core']) {
      from = dependencyPath(name, from);
      if (from) yield* filesIn(from, `${LAB}/node_modules/${name}`);
    }
  }
  return toTarStream(entries());
}

/** A tar of an install made on this machine, with the local path replaced by the container's. */
export function layerArchive(store: Store, layer: string): Readable {
  const localRoot = join(slotsDir(store), PLACEHOLDER);
  const relocated = (bytes: Buffer) =>
    bytes.includes(0)
      ? bytes
      : Buffer.from(
          bytes.toString('latin1').replaceAll(Buffer.from(localRoot).toString('latin1'), ROOT),
          'latin1',
        );

  async function* entries(): AsyncGenerator<Entry> {
    for (const [path, entry] of await readLayer(store, layer)) {
      const header = { name: `${ROOT}/${path}`, uid: USERS.app, gid: USERS.app };
      if (entry.kind === 'dir') yield [{ ...header, type: 'directory', mode: entry.mode }];
      if (entry.kind === 'link')
        yield [{ ...header, type: 'symlink', linkname: entry.target.replace(localRoot, ROOT) }];
      if (entry.kind !== 'file') continue;
      const bytes = await readFile(objectPath(objectsDir(store), entry.hash));
      yield [
        { ...header, mode: entry.mode, mtime: new Date(entry.mtime) },
        entry.relocate ? relocated(bytes) : bytes,
      ];
    }
  }
  return toTarStream(entries());
}
