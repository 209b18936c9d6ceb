import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { inMiB, LIMITS } from '../tree/limits.ts';
import { countOf } from '../util/data.ts';
import { InputError } from '../util/errors.ts';
import type { InTime } from '../util/time-limit.ts';
import { git, gitFault } from './git.ts';
import { formatHunk, isChange, readHunk, withLf, withoutLastBlanks, type Hunk } from './hunks.ts';
import { isAllCrlf, restoreLineEnds, toLf } from './line-ends.ts';
import type { Section } from './sections.ts';

/** A file's new bytes, or a clause that says why there are none. */
export type Edited = Buffer | string;

/** The folder in which one patch is applied, and the time limits for git (`signal`) and for parsing (`inTime`). */
export interface PatchContext {
  dir: string;
  signal: AbortSignal;
  inTime: InTime;
}

/** git sees each file under this name, so no name in a patch ever reaches the file system. */
const FILE = 'file';

export const tooLarge = (): InputError =>
  new InputError(
    `The patch unpacks to more than the limits: ${inMiB(LIMITS.fileBytes)} a file, and ${inMiB(LIMITS.treeBytes)} and ${LIMITS.files} files in all. Leave out large and generated files.`,
  );

/** Applies a section's hunks: exactly if they match, or else ignoring line ends. */
export async function editText(context: PatchContext, bytes: Buffer, section: Section): Promise<Edited> {
  if (section.hunks.length === 0) return bytes;
  if (countOf(bytes, '\n') > LIMITS.patchedLines)
    throw new InputError(
      `The patch changes a file of over ${LIMITS.patchedLines} lines, which is the limit. Leave it out.`,
    );
  const text = bytes.toString('latin1');
  const fileLines = new Set(text.split('\n').map((line) => line.trim()));
  fileLines.delete('');
  const read = context.inTime(() => section.hunks.map((lines) => readHunk(lines, section.fenced, fileLines)));
  const hunks: Hunk[] = [];
  for (const [index, hunk] of read.entries()) {
    if (!hunk) return `the hunk "${section.hunks[index]?.[0]?.slice(0, 40)}" is damaged or cut off`;
    if (hunk.lines.some(isChange)) hunks.push(hunk);
  }
  if (hunks.length === 0) return bytes;

  const has = (test: (line: string) => boolean) => hunks.some((hunk) => hunk.lines.some(test));
  const marksEnd = has((line) => line.startsWith('\\'));
  // git anchors a hunk with no trailing context to the end of the file. That is right only if the hunk marks the end or
  // is cut off.
  const anchorsToEnd = hunks.some((hunk) => hunk.cutOff) || (marksEnd && has((line) => line.startsWith(' ')));
  const attempt = (source: string, reading: Hunk[]) =>
    gitApply(
      context,
      Buffer.from(source, 'latin1'),
      `--- a/${FILE}\n+++ b/${FILE}\n${reading.map(formatHunk).join('')}`,
      anchorsToEnd ? [] : ['--unidiff-zero'],
    );

  if (!isAllCrlf(text) || has((line) => line.endsWith('\r'))) {
    const exact = await attempt(text, hunks);
    if (typeof exact !== 'string') return exact;
  }
  const addsLastNewline = !marksEnd && text !== '' && !text.endsWith('\n');
  const loose = await attempt(
    toLf(text) + (addsLastNewline ? '\n' : ''),
    hunks.map((hunk) => withLf({ ...hunk, lines: withoutLastBlanks(hunk.lines) })),
  );
  if (typeof loose === 'string') return loose;
  const edited = loose.toString('latin1');
  const restored = context.inTime(() =>
    restoreLineEnds(text, addsLastNewline ? edited.replace(/\n$/, '') : edited),
  );
  return Buffer.from(restored, 'latin1');
}

/** Applies a `GIT binary patch`. git checks the bytes before and after against the blob ids. */
export function editBinary(
  context: PatchContext,
  bytes: Buffer | undefined,
  blobs: string,
  lines: string[],
): Promise<Edited> {
  const blank = lines.indexOf('');
  const header = [
    `diff --git a/${FILE} b/${FILE}`,
    ...(bytes ? [] : ['new file mode 100644']),
    `index ${blobs}`,
  ];
  const forward = blank < 0 ? lines : lines.slice(0, blank);
  return gitApply(context, bytes, [...header, 'GIT binary patch', ...forward, '', ''].join('\n'), []);
}

async function gitApply(
  { dir, signal }: PatchContext,
  bytes: Buffer | undefined,
  patch: string,
  flags: string[],
): Promise<Edited> {
  const file = join(dir, FILE);
  await (bytes ? writeFile(file, bytes) : rm(file, { force: true }));
  const result = await git(
    dir,
    ['apply', '--whitespace=nowarn', ...flags],
    Buffer.from(patch, 'latin1'),
    signal,
  );
  if (result.ok) return readFile(file);
  if (/over limit/.test(result.stderr)) throw tooLarge();
  const line = /patch failed: \w+:(\d+)/.exec(result.stderr)?.[1];
  if (/binary|the patch applies to/.test(result.stderr))
    return 'its binary data is damaged, or is for other contents';
  if (line) return `the hunk at line ${line} does not match the file`;
  if (/corrupt|garbage|fragment/.test(result.stderr)) return 'a hunk is damaged';
  throw gitFault(result);
}
