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
const LIST_TIMEOUT_MS = 60_000;

/** The agent's folders cannot be read out of its container. The message is written for the agent. */
export class WorkUnreadable extends Error {}

/** The agent has added more than a patch may hold, which is its own fault. */
export class WorkTooLarge extends WorkUnreadable {}

/** Reads `app` and `case` out of a sandbox, fetching only the files that have been touched since the last time. */
export class FileWatch {
  private fetched = new Map<string, { stamp: string; file: TreeFile }>();

  private constructor(
    private readonly sandbox: Sandbox,
    private readonly base: Tree,
    private readonly initialStamps: Map<string, string>,
  ) {}

  /** The sandbox must hold `base` now. Any other file in it came from the install or the build, and is never read. */
  static async start(sandbox: Sandbox, base: Tree, signal: AbortSignal): Promise<FileWatch> {
    const listed = await listFiles(sandbox, signal);
    return new FileWatch(sandbox, base, new Map(listed.map(([path, stamp]) => [path, stamp])));
  }

  /** Returns the current files. `mayAdd` chooses which new paths to include. */
  async read(mayAdd: (path: string) => boolean, signal: AbortSignal): Promise<Folder> {
    const { base, initialStamps } = this;
    const counted = (await listFiles(this.sandbox, signal)).filter(
      ([path]) => base.has(path) || (!initialStamps.has(path) && mayAdd(path)),
    );
    const added = counted.filter(([path, stamp]) => initialStamps.get(path) !== stamp && !base.has(path));
    if (
      added.length > LIMITS.patchFiles ||
      added.reduce((sum, entry) => sum + entry[3], 0) > LIMITS.patchBytes
    )
      throw new WorkTooLarge(
        `You have added over ${LIMITS.patchFiles} files or ${inMiB(LIMITS.patchBytes)}. Delete what is not needed.`,
      );

    const tree = new Map<string, TreeFile>();
    const leftOut: Folder['leftOut'] = [];
    const fetched: FileWatch['fetched'] = new Map();
    let bytesLeft = LIMITS.treeBytes;
    for (const [path, stamp, kind] of counted) {
      const last = this.fetched.get(path);
      const unchanged =
        initialStamps.get(path) === stamp ? base.get(path) : last?.stamp === stamp ? last.file : undefined;
      const why = unsafePath(path);
      const bytes =
        unchanged || why ? undefined : await this.sandbox.get(path, Math.min(bytesLeft, LIMITS.patchBytes));
      const file = unchanged ?? (bytes && treeFile(bytes, kind === 'executable'));
      if (!file) {
        leftOut.push({
          path,
          why: why ?? (kind === 'other' ? 'is a link, or no regular file' : 'is too large'),
        });
        continue;
      }
      bytesLeft -= file.bytes.length;
      tree.set(path, file);
      fetched.set(path, { stamp, file });
    }
    this.fetched = fetched;
    return { tree, leftOut };
  }
}

async function listFiles(sandbox: Sandbox, signal: AbortSignal): Promise<Listed[]> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  const script = shellWord(runnerFile('list-files.cjs').toString());
  const { output } = await runCommand(
    sandbox,
    `node -e ${script} list-files ${[...ALWAYS_SKIPPED_NAMES].join(' ')}`,
    {
      onStdout: (chunk) => (bytes += chunk.length) <= LIMITS.reportBytes && chunks.push(chunk),
      limitMs: LIST_TIMEOUT_MS,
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
