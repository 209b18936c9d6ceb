// Measures whether checks that did not notice the bug ran the changed lines at all.
import { posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { copyName } from '../../agents/index.ts';
import {
  fileChanges,
  LIMITS,
  nodeOption,
  runnerFile,
  treeOf,
  type FileChange,
  type Tree,
} from '../../core/index.ts';
import { CopyFailure, onCore, roundOrderFor, withCopy, withRunners, type Copy } from '../../engine/index.ts';
import { buggySource, type LaneContext } from './lane.ts';

const Range = z.object({ startOffset: z.number(), endOffset: z.number(), count: z.number() });
const Script = z.object({ url: z.string(), functions: z.array(z.object({ ranges: z.array(Range) })) });
type Script = z.infer<typeof Script>;

const COVERAGE_FILE = 'lab/coverage';
const FLUSH_WAIT_MS = 1000;

/**
 * Changed places, as `path:line`. A place is `unknown` if Node did not load its file unchanged, as with built or
 * browser code.
 */
export type ChangeCoverage = Record<'ran' | 'missed' | 'unknown', string[]>;

export async function changeCoverage(
  context: LaneContext,
  buggy: Tree,
  checks: Tree,
): Promise<ChangeCoverage> {
  const { bench } = context;
  const scripts = await onCore(bench, undefined, () =>
    withRunners(bench, checks, 1, (runners) =>
      runners.use((runner) =>
        withCopy(
          bench,
          { ...buggySource(buggy), id: copyName(context, 'coverage'), beside: runner.sandbox },
          (copy) =>
            collectCoverage(copy, async () => {
              const round = runner.round(roundOrderFor(copy), bench.job.signal);
              while (!(await round.next()).done);
            }),
        ),
      ),
    ),
  ).catch((error: unknown) => {
    if (error instanceof CopyFailure) return [];
    throw error;
  });

  const coverage: ChangeCoverage = { ran: [], missed: [], unknown: [] };
  for (const change of fileChanges(bench.host.tree, buggy)) {
    const text = buggy.get(change.path)?.bytes.toString() ?? '';
    const ranges = scripts
      .filter(({ url }) => decodeURI(url).endsWith(posix.join('/app', change.path)))
      .map(({ functions }) => functions.flatMap((each) => each.ranges))
      .filter(([whole]) => whole?.endOffset === text.length);
    for (const block of change.blocks) {
      const ran = ranges.some((each) => lineOffsets(block, text).some((offset) => countAt(each, offset) > 0));
      coverage[ran ? 'ran' : ranges.length ? 'missed' : 'unknown'].push(`${change.path}:${block.newAt + 1}`);
    }
  }
  return coverage;
}

async function collectCoverage(copy: Copy, work: () => Promise<void>): Promise<Script[]> {
  const { sandbox } = copy;
  await sandbox.put(treeOf({ 'lab/coverage.cjs': runnerFile('coverage.cjs') }));
  copy.env.NODE_OPTIONS = nodeOption('require', `${sandbox.root}/lab/coverage.cjs`);
  copy.env.BUGWALK_COVERAGE = `${sandbox.root}/${COVERAGE_FILE}`;
  await copy.start();
  await work();
  await sandbox.put(treeOf({ [`${COVERAGE_FILE}.wanted`]: '' }));
  await sleep(FLUSH_WAIT_MS);
  const lines = (await sandbox.get(COVERAGE_FILE, LIMITS.reportBytes))?.toString().split('\n') ?? [];
  return lines.flatMap((line) => {
    try {
      return z.array(Script).parse(JSON.parse(line));
    } catch {
      return [];
    }
  });
}

/** Returns the offsets of the block's lines. For a block that only removes lines, it returns that of the next line. */
function lineOffsets({ newAt, added }: FileChange['blocks'][number], text: string): number[] {
  const starts = [...text.matchAll(/^[ \t]*/gm)].map((match) => match.index + match[0].length);
  return starts.slice(newAt, newAt + Math.max(1, added.length));
}

/** Returns how often the code at an offset ran. V8's ranges nest, and the innermost has the count. */
const countAt = (ranges: z.infer<typeof Range>[], offset: number): number =>
  ranges
    .filter(({ startOffset, endOffset }) => startOffset <= offset && offset < endOffset)
    .sort((a, b) => b.startOffset - a.startOffset || a.endOffset - b.endOffset)[0]?.count ?? 0;
