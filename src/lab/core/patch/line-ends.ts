import { diffArrays } from 'diff';

export const toLf = (text: string): string => text.replaceAll('\r\n', '\n');

export const isAllCrlf = (text: string): boolean => text.includes('\r\n') && !/(?<!\r)\n/.test(text);

/** Restores the original's line ends in an edited LF text. A new line gets the line end of the line before it. */
export function restoreLineEnds(original: string, edited: string): string {
  if (!original.includes('\r\n')) return edited;
  const lines = (text: string) => text.split(/(?<=\n)/);
  const old = lines(original);
  const changes = isAllCrlf(original)
    ? undefined
    : diffArrays(old.map(toLf), lines(edited), { maxEditLength: 5_000 });
  if (!changes) return edited.replaceAll('\n', '\r\n');
  let next = 0;
  const parts = changes.map(({ added, removed, count, value }) => {
    if (added) {
      const crlf = old[Math.max(next - 1, 0)]?.endsWith('\r\n');
      return value.join('').replaceAll('\n', crlf ? '\r\n' : '\n');
    }
    next += count;
    return removed ? '' : old.slice(next - count, next).join('');
  });
  return parts.join('');
}
