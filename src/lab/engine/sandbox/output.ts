import { stripVTControlCharacters } from 'node:util';

const HEAD_BYTES = 128 * 1024;
const TAIL_BYTES = 896 * 1024;

/** Buffers a process's output. If the output is very long, only its start and end are kept. */
export class Output {
  private readonly head: Buffer[] = [];
  private readonly tail: Buffer[] = [];
  private headBytes = 0;
  private tailBytes = 0;
  private dropped = 0;

  readonly add = (chunk: Buffer): void => {
    if (this.headBytes < HEAD_BYTES) {
      this.head.push(chunk);
      this.headBytes += chunk.length;
      return;
    }
    this.tail.push(chunk);
    this.tailBytes += chunk.length;
    while (this.tailBytes > TAIL_BYTES) {
      const oldest = this.tail.shift()?.length ?? 0;
      this.tailBytes -= oldest;
      this.dropped += oldest;
    }
  };

  bytes(): Buffer {
    const gap = this.dropped ? [Buffer.from(`\n[${this.dropped} bytes left out]\n`)] : [];
    return Buffer.concat([...this.head, ...gap, ...this.tail]);
  }
}

/** Returns the last lines of the output without stack frames, indented to follow a message. */
export function lastLines(output: Buffer | string, count = 15): string {
  const lines = stripVTControlCharacters(output.toString().slice(-8000))
    .split(/\r?\n/)
    .filter((line) => line.trim() && !/^\s+at .*:\d+:\d+\)?( \{)?$/.test(line))
    .slice(-count);
  return lines.map((line) => `\n    ${line.slice(0, 300)}`).join('');
}

/** Splits output into lines, and truncates each so that a backtracking regular expression stays fast. */
export const outputLines = (output: string): string[] => output.split('\n').map((line) => line.slice(0, 600));
