// Lines at the top of a fix's patch, in which whatever collected the fix tells the grader more. git skips them.
import { clipped } from '../util/text.ts';

/** The patch holds new files whether or not a .gitignore covers them, so the grader has to choose. */
export const WITH_IGNORED = '# With ignored files';
/** Before the path of a change that the patch does not hold. */
export const LEFT_OUT = '# Left out: ';
/** Before the reason why the solver's files make no patch. */
const REFUSED = '# Refused: ';

export const MAX_LEFT_OUT = 1000;

const line = (start: string, text: string) => `${start}${clipped(text.replace(/\p{Cc}/gu, ' '), 4096)}\n`;

export const refusedPatch = (why: string): Buffer => Buffer.from(line(REFUSED, why));

export const withLeftOut = (patch: Buffer, paths: string[]): Buffer =>
  Buffer.concat([...paths.slice(0, MAX_LEFT_OUT).map((path) => Buffer.from(line(LEFT_OUT, path))), patch]);

export function notesOf(patch: Buffer): { hasIgnored: boolean; leftOut: string[]; refused?: string } {
  const top = patch.subarray(0, 2 ** 20).toString();
  const lines = top.slice(0, top.search(/^(?!# )|(?![^])/m)).split('\n');
  const after = (start: string) =>
    lines.flatMap((each) => (each.startsWith(start) ? each.slice(start.length) : []));
  return { hasIgnored: lines.includes(WITH_IGNORED), leftOut: after(LEFT_OUT), refused: after(REFUSED)[0] };
}
