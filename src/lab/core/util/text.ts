import { isUtf8 } from 'node:buffer';

/** The bytes without a byte order mark, and UTF-16 (what Windows PowerShell's `>` writes) as UTF-8. */
export function withoutBom(bytes: Buffer): Buffer {
  const pairs = () => Buffer.from(bytes.subarray(2, bytes.length - (bytes.length % 2)));
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return Buffer.from(pairs().toString('utf16le'));
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return Buffer.from(pairs().swap16().toString('utf16le'));
  return bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? bytes.subarray(3) : bytes;
}

/** A text file as people save it: UTF-8, UTF-16 or Windows-1252, with any line ends. */
export function decodeText(bytes: Buffer): string {
  const plain = withoutBom(bytes);
  // Without `stream`, Node 20 takes a shortcut that reads Windows-1252 as Latin-1.
  const text = isUtf8(plain)
    ? plain.toString()
    : new TextDecoder('windows-1252').decode(plain, { stream: true });
  return text.replace(/\r\n?/g, '\n');
}

export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${count} ${count === 1 ? one : many}`;

/** `a, b, c and 4 more` */
export function someOf(items: string[], most = 3): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export const clipped = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most)}…` : text;

/** Someone else's text, short and with no control characters, for a message. */
export const quoted = (text: string): string => JSON.stringify(clipped(text, 200));

/** Orders by code unit, the same in every locale. */
export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

/** A pattern that matches just this text, in JavaScript and in ast-grep. */
export const regexLiteral = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
