import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { ensureString } from 'ensure-string';

/**
 * Works around a bug in Node 20, whose decoder for Windows-1252 takes a shortcut that loses `€` and curly quotes. A
 * decoder that has been used for a stream never takes the shortcut. No other encoding is affected.
 */
globalThis.TextDecoder = class extends TextDecoder {
  constructor(...args: ConstructorParameters<typeof TextDecoder>) {
    super(...args);
    if (this.encoding === 'windows-1252') this.decode(new Uint8Array(), { stream: true });
  }
};

/** Decodes a text file as people save it: UTF-8, UTF-16 or Windows-1252. Every line end becomes `\n`. */
export const decodeText = (bytes: Buffer): string => ensureString(withoutBom(bytes)).replace(/\r\n?/g, '\n');

/**
 * Removes a byte order mark, and converts UTF-16 (what Windows PowerShell's `>` writes) to UTF-8. Unlike `decodeText`,
 * it keeps all other bytes, for files such as patches, whose parts may differ in encoding and line ends.
 */
export function withoutBom(bytes: Buffer): Buffer {
  const encoding = getBOMEncoding(bytes);
  if (!encoding) return bytes;
  return encoding === 'utf-8' ? bytes.subarray(3) : Buffer.from(legacyHookDecode(bytes));
}
