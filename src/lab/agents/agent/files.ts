import { z } from 'zod';
import type { Listed } from '../../../runner/protocol.cts';
import {
  ALWAYS_SKIPPED_NAMES,
  inMiB,
  LIMITS,
  runnerFile,
  shellWord,
  treeFile,
  unsafePath,
  type Folder,
  type Tree,
  type TreeFile,
} from '../../core/index.ts';
import { lastLines, runCommand, type Sandbox } from '../../engine/index.ts';

const Listing = z.array(
  z.tuple([z.string(), z.string(), z.enum(['file', 'executable', 'other']), z.number()]),
);
const LIMIT_MS = 60_000;

/** The agent has left its folders in a state that cannot be taken. The message is for the agent. */
export class WorkUnreadable extends Error {}

/** It has added more than a patch may hold, which is its own doing. */
export class WorkTooLarge extends WorkUnreadable {}

/** Reads `app` and `case` out of a sandbox, fetching only the files that have been touched since the last time. */
export class FileWatch {
  private fetched = new Map<string, { stamp: string; file: TreeFile }>();

  private constructor(
    private readonly sandbox: Sandbox,
    private readonly base: Tree,
    private readonly atFirst: Map<string, string>,
  ) {}

  /** The sandbox must hold `base` now. What else it holds is the install's or the build's, and never counts. */
  static async start(sandbox: Sandbox, base: Tree, signal: AbortSignal): Promise<FileWatch> {
    const listed = await list(sandbox, signal);
    return new FileWatch(sandbox, base, new Map(listed.map(([path, stamp]) => [path, stamp])));
  }

  /** `mayAdd` says which new paths count. */
  async read(mayAdd: (path: string) => boolean, signal: AbortSignal): Promise<Folder> {
    const { base, atFirst } = this;
    const counted = (await list(this.sandbox, signal)).filter(
      ([path]) => base.has(path) || (!atFirst.has(path) && mayAdd(path)),
    );
    const touched = counted.filter(([path, stamp]) => atFirst.get(path) !== stamp && !base.has(path));
    if (
      touched.length > LIMITS.patchFiles ||
      touched.reduce((sum, entry) => sum + entry[3], 0) > LIMITS.patchBytes
    )
      throw new WorkTooLarge(
        `You have added over ${LIMITS.patchFiles} files or ${inMiB(LIMITS.patchBytes)}. Delete what is not needed.`,
      );

    const tree = new Map<string, TreeFile>();
    const leftOut: Folder['leftOut'] = [];
    const fetched: FileWatch['fetched'] = new Map();
    let room = LIMITS.treeBytes;
    for (const [path, stamp, kind] of counted) {
      const last = this.fetched.get(path);
      const kept =
        atFirst.get(path) === stamp ? base.get(path) : last?.stamp === stamp ? last.file : undefined;
      const why = unsafePath(path);
      const bytes = kept || why ? undefined : await this.sandbox.get(path, Math.min(room, LIMITS.patchBytes));
      const file = kept ?? (bytes && treeFile(bytes, kind === 'executable'));
      if (!file) {
        leftOut.push({
          path,
          why: why ?? (kind === 'other' ? 'is a link, or no regular file' : 'is too large'),
        });
        continue;
      }
      room -= file.bytes.length;
      tree.set(path, file);
      fetched.set(path, { stamp, file });
    }
    this.fetched = fetched;
    return { tree, leftOut };
  }
}

async function list(sandbox: Sandbox, signal: AbortSignal): Promise<Listed[]> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  const script = shellWord(runnerFile('list-files.cjs').toString());
  const { output } = await runCommand(
    sandbox,
    `node -e ${script} list-files ${[...ALWAYS_SKIPPED_NAMES].join(' ')}`,
    {
      onStdout: (chunk) => (bytes += chunk.length) <= LIMITS.reportBytes && chunks.push(chunk),
      limitMs: LIMIT_MS,
      signal,
    },
  );
  try {
    return Listing.parse(JSON.parse(Buffer.concat(chunks).toString()));
  } catch {
    throw new WorkUnreadable(
      `The files in app and case cannot be listed. Are there too many, or is one unreadable?${lastLines(output, 5)}`,
    );
  }
}
