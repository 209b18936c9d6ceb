import { decodeText, InputError, LIMITS, readLimited, timeLimit, type InTime } from '../../core/index.ts';

export const LONGEST_REPORT = 200_000;
const MAX_BYTES = 4 * LONGEST_REPORT;

const tooLong = (name: string) =>
  new InputError(`${name} has over ${LONGEST_REPORT} characters. Cut its logs down to the error.`);

/** The rules are regular expressions, and thousands of repeats of one thing slow some of them down. */
export const readingLimit = (): InTime =>
  timeLimit(LIMITS.pastedSeconds, 'The report takes too long to read. Cut its logs down to the error.');

/** A report from a file, or from standard input for `-`. */
export async function readPasted(file: string): Promise<string> {
  const bytes = file === '-' ? await standardInput() : await readLimited(file, MAX_BYTES);
  return cleanPasted(decodeText(bytes), file === '-' ? 'Standard input' : file);
}

async function standardInput(): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > MAX_BYTES) throw tooLong('Standard input');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The text with LF line ends, and without what terminals and word processors leave in it. */
export function cleanPasted(pasted: string, name: string): string {
  const text = pasted
    .replace(/\r\n?/g, '\n')
    // eslint-disable-next-line no-control-regex
    .replace(/\u001b\[[\d;]*m|[\u200b\ufeff]/g, '')
    .replaceAll('\u00a0', ' ');
  if (text.includes('\0')) throw new InputError(`${name} is not text. Paste the report into a text file.`);
  if (!text.trim()) throw new InputError(`${name} is empty. Paste the report into it.`);
  if (text.length > LONGEST_REPORT) throw tooLong(name);
  return text;
}
