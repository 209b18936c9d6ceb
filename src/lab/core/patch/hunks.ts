import { withoutCr } from './sections.ts';

export interface Hunk {
  oldStart: number;
  newStart: number;
  /** An empty line is a blank context line that has lost its space. */
  lines: string[];
  /** Whether the hunk ends in the middle of a change, before the length that its `@@` line gives. */
  cutOff: boolean;
}

const RANGES = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const DASH_PROSE = /^-(?: \S| {2,3}[A-Z*`]|[->])/;
const PLUS_BULLET = /^\+ [A-Za-z][^=;{}]*$/;

export const isBlank = (line: string | undefined): boolean => line === '' || line === '\r';
export const isChange = (line: string | undefined): boolean => line?.[0] === '+' || line?.[0] === '-';
const isOld = (line: string) => line[0] !== '+' && line[0] !== '\\';
const isNew = (line: string) => line[0] !== '-' && line[0] !== '\\';

/**
 * Finds where a hunk ends and prose starts. The hunk's line counts are trusted only if no change follows them, because
 * git would silently drop such changes. Returns undefined for a damaged hunk. `fileLines` are the target file's
 * trimmed, non-blank lines, which distinguish a removed line from a bullet.
 */
export function readHunk(
  [head = '', ...lines]: string[],
  fenced: boolean,
  fileLines: ReadonlySet<string>,
): Hunk | undefined {
  const inFile = (text: string) => fileLines.has(text.trim());
  const ranges = RANGES.exec(head);
  const [oldCount, newCount] = [Number(ranges?.[2] ?? 1), Number(ranges?.[4] ?? 1)];
  const broken = lines.findIndex((line) => !isBlank(line) && !/^[ +\\-]/.test(line));
  const run = broken < 0 ? lines : lines.slice(0, broken);
  const counted = ranges ? countedLength(run, oldCount, newCount) : undefined;

  const isSignature = (index: number) =>
    /^-- ?$/.test(lines[index] ?? '') && /^\d+\.\d/.test(lines[index + 1] ?? '');
  const isProse = (line: string, index: number) => {
    const next = lines[index + 1];
    if (isSignature(index)) return true;
    if (fenced || (next?.startsWith(' ') && inFile(next))) return false;
    if (line.startsWith('-')) return DASH_PROSE.test(line) && !inFile(line.slice(1));
    return (
      PLUS_BULLET.test(line) && counted !== undefined && (counted === run.length || isBlank(run[counted]))
    );
  };
  const lastChange = lines.findLastIndex((line, index) => isChange(line) && !isProse(line, index));
  if (lastChange >= run.length) return undefined;

  let body = run.slice(0, counted);
  if (counted === undefined || lastChange >= counted) {
    const startsProse = (line: string, index: number) =>
      isSignature(index) || (isBlank(run[index - 1]) && line.trim() !== '' && !inFile(line.slice(1)));
    const end = run.findIndex((line, index) => index > lastChange && startsProse(line, index));
    body = withoutLastBlanks(end < 0 ? run : run.slice(0, end));
    if (!body.some(isChange)) return undefined;
  }
  if (!ranges) {
    // With no line numbers, only its old lines can locate the hunk. git would anchor a start of 1 to the top.
    const placed = body.some(isOld) || fileLines.size === 0;
    return placed ? { oldStart: 2, newStart: 2, lines: body, cutOff: false } : undefined;
  }
  const [oldMissing, newMissing] = [
    oldCount - body.filter(isOld).length,
    newCount - body.filter(isNew).length,
  ];
  const cutOff = isChange(body.at(-1)) && oldMissing !== newMissing && Math.min(oldMissing, newMissing) >= 0;
  return { oldStart: Number(ranges[1]), newStart: Number(ranges[3]), lines: body, cutOff };
}

/** The number of lines that satisfies both counts exactly, if there is one. */
function countedLength(lines: string[], oldCount: number, newCount: number): number | undefined {
  for (const [index, line] of lines.entries()) {
    if (isOld(line)) oldCount--;
    if (isNew(line)) newCount--;
    if (oldCount === 0 && newCount === 0) return index + (lines[index + 1]?.startsWith('\\') ? 2 : 1);
  }
  return undefined;
}

export const withoutLastBlanks = (lines: string[]): string[] =>
  lines.slice(0, lines.findLastIndex((line) => !isBlank(line)) + 1);

export const withLf = (hunk: Hunk): Hunk => ({
  ...hunk,
  lines: hunk.lines.map((line, index) => (hunk.lines[index + 1]?.startsWith('\\') ? line : withoutCr(line))),
});

/** Formats a hunk for git, with corrected counts. */
export function formatHunk({ oldStart, newStart, lines }: Hunk): string {
  const head = `@@ -${oldStart},${lines.filter(isOld).length} +${newStart},${lines.filter(isNew).length} @@`;
  return [head, ...lines.map((line) => (isBlank(line) ? ` ${line}` : line)), ''].join('\n');
}
