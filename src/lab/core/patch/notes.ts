// Comment lines at the top of a fix's patch, which pass information from the fix's collector to the grader. git skips
// them.
import { clipped } from '../util/text.ts';

/** The patch holds new files whether or not a .gitignore covers them, so the grader has to choose. */
export const WITH_IGNORED = '# With ignored files';
/** Precedes the path of a change that was left out of the patch. */
export const LEFT_OUT = '# Left out: ';
/** Precedes the reason why no patch could be made from the solver's files. */
const REFUSED = '# Refused: ';

export const MAX_LEFT_OUT = 1000;

const noteLine = (start: string, text: string) => `${start}${clipped(text.replace(/\p{Cc}/gu, ' '), 4096)}\n`;

export const refusedPatch = (why: string): Buffer => Buffer.from(noteLine(REFUSED, why));

export const withLeftOut = (patch: Buffer, paths: string[]): Buffer =>
  Buffer.concat([
    ...paths.slice(0, MAX_LEFT_OUT).map((path) => Buffer.from(noteLine(LEFT_OUT, path))),
    patch,
  ]);

export function readPatchNotes(patch: Buffer): { hasIgnored: boolean; leftOut: string[]; refused?: string } {
  const top = patch.subarray(0, 2 ** 20).toString();
  const lines = top.slice(0, top.search(/^(?!# )|(?![^])/m)).split('\n');
  const after = (start: string) =>
    lines.flatMap((each) => (each.startsWith(start) ? each.slice(start.length) : []));
  return { hasIgnored: lines.includes(WITH_IGNORED), leftOut: after(LEFT_OUT), refused: after(REFUSED)[0] };
}
