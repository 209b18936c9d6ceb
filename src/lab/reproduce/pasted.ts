import { buffer } from 'node:stream/consumers';
import { InputError } from '../base/errors.ts';
import { decodeText } from '../base/text.ts';
import { readLimited } from '../tree/folder.ts';

export const LONGEST_REPORT = 200_000;

/** A report from a file, or from standard input for `-`. */
export async function readPasted(file: string): Promise<string> {
  const bytes = file === '-' ? await buffer(process.stdin) : await readLimited(file, 4 * LONGEST_REPORT);
  return checked(decodeText(bytes), file === '-' ? 'Standard input' : file);
}

/** The text with LF line ends, and without what terminals and word processors leave in it. */
export function checked(pasted: string, name: string): string {
  const text = pasted
    .replace(/\r\n?/g, '\n')
    // eslint-disable-next-line no-control-regex
    .replace(/\u001b\[[\d;]*m|[\u200b\ufeff]/g, '')
    .replaceAll('\u00a0', ' ');
  if (text.includes('\0')) throw new InputError(`${name} is not text. Paste the report into a text file.`);
  if (!text.trim()) throw new InputError(`${name} is empty. Paste the report into it.`);
  if (text.length > LONGEST_REPORT)
    throw new InputError(`${name} has over ${LONGEST_REPORT} characters. Cut its logs down to the error.`);
  return text;
}
