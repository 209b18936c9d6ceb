import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { createGunzip, gzip } from 'node:zlib';
import { extract, pack, type Header } from 'tar-stream';
import {
  inMiB,
  InputError,
  LIMITS,
  messageOf,
  quoted,
  sortedFiles,
  tooLong,
  treeFile,
  unsafePath,
  type Tree,
} from '../../core/index.ts';
import { plainTar } from './plain-tar.ts';

/** The same modification time for every file, so that the changed file does not stand out. Some tools refuse dates before 1980. */
const MTIME = new Date('2000-01-01T00:00:00Z');
const GZIP_OS = { offset: 9, unknown: 255 };
const CHUNK_BYTES = 256 * 1024;
/** What an archive may hold besides names and contents: each entry's headers, and padding and read-ahead. */
const OVERHEAD = { entry: 2560, archive: 1024 * 1024 };

/** A .tar.gz that depends only on the tree's paths, modes and bytes. */
export async function packArchive(tree: Tree): Promise<Buffer> {
  const tar = pack();
  for (const [name, { bytes, executable }] of sortedFiles(tree)) {
    tar.entry({ name, type: 'file', mode: executable ? 0o755 : 0o644, uid: 0, gid: 0, mtime: MTIME }, bytes);
  }
  tar.finalize();
  const packed = await promisify(gzip)(await buffer(tar), { level: 6 });
  packed[GZIP_OS.offset] = GZIP_OS.unknown;
  return packed;
}

/** Reads an untrusted .tar.gz into memory. Each entry's header is checked before its bytes are read. */
export async function readArchive(packed: Buffer, label: string): Promise<Tree> {
  const tar = extract();
  const entries: { header: Header; chunks: Buffer[] }[] = [];
  let declared = 0;

  async function* withinAllowance(chunks: AsyncIterable<Buffer>) {
    let seen = 0;
    for await (const chunk of chunks) {
      if (seen > declared + entries.length * OVERHEAD.entry + OVERHEAD.archive) {
        throw new Error('it unpacks to far more than its files hold');
      }
      yield chunk;
      seen += chunk.length;
    }
  }

  tar.on('entry', (header, body, next) => {
    declared += header.size + Buffer.byteLength(header.name);
    const why = whyRefused(header);
    if (why) return next(new Error(`${quoted(header.name)} ${why}`));
    if (declared > LIMITS.treeBytes) return next(new Error(`it unpacks to over ${inMiB(LIMITS.treeBytes)}`));
    if (entries.length >= LIMITS.files) return next(new Error(`it holds over ${LIMITS.files} files`));
    const chunks: Buffer[] = [];
    entries.push({ header, chunks });
    body.on('data', (chunk) => chunks.push(chunk as Buffer)).on('end', () => next());
  });

  try {
    const sink = tar as unknown as NodeJS.WritableStream;
    await pipeline(
      Readable.from([packed]),
      createGunzip({ chunkSize: CHUNK_BYTES }),
      withinAllowance,
      plainTar,
      sink,
    );
  } catch (error) {
    throw new InputError(`${label} is refused: ${messageOf(error)}.`);
  }
  const paths = entries.map(({ header }) => entryPath(header) + (header.type === 'directory' ? '/' : ''));
  refuseClashes(paths, label);
  return new Map(
    entries
      .filter(({ header }) => header.type === 'file')
      .map(({ header, chunks }) => [
        header.name,
        treeFile(Buffer.concat(chunks.splice(0)), (header.mode & 0o100) !== 0),
      ]),
  );
}

const entryPath = ({ name, type }: Header) => (type === 'directory' ? name.replace(/\/$/, '') : name);

function whyRefused(header: Header): string | undefined {
  const { type, size, mode, name } = header;
  if (type === 'link' || type === 'symlink') return 'is a link';
  if (type !== 'file' && (type !== 'directory' || size > 0)) return 'is not a regular file';
  if (size > LIMITS.fileBytes) return `is over ${inMiB(LIMITS.fileBytes)}`;
  if (type === 'file' && mode & 0o6000) return 'is setuid or setgid';
  return tooLong(name) ?? unsafePath(entryPath(header));
}

/** Refuses paths that no folder could hold together. A path that ends in a slash is a folder. */
export function refuseClashes(paths: string[], label: string): void {
  // With the slash sorted first, what lies below a path follows it directly.
  const sorted = paths
    .map((path) => path.replaceAll('/', '\0'))
    .sort()
    .map((path) => path.replaceAll('\0', '/'));
  for (const [index, path] of sorted.entries()) {
    const next = sorted[index + 1];
    const why =
      next === path ? 'appears twice' : next?.startsWith(`${path}/`) && 'is both a file and a folder';
    if (why) throw new InputError(`${label} is refused: ${quoted(path)} ${why}.`);
  }
}
