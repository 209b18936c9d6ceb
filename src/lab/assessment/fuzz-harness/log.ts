import { closeSync, ftruncateSync, openSync, readFileSync, readSync } from 'node:fs';
import { shellWord } from '../../core/index.ts';
import { Output } from '../../engine/index.ts';
import { parseStatusLine, type FuzzerStatus } from './libfuzzer.ts';

export interface FuzzOutput {
  output: string;
  /** The status after the seeds had run, and the final status. */
  inited?: FuzzerStatus;
  last?: FuzzerStatus;
  /** Excludes start-up time, and time spent waiting for a core. */
  runsPerSecond?: number;
  /** The share of its time that it waited for a core. */
  waitedShare: number;
}

const POLL_INTERVAL_MS = 20;
/** A harness that prints in every run must not fill the disk. */
const MAX_LOG_BYTES = 256 * 2 ** 20;

interface Moment {
  at: number;
  waited: number;
}

/**
 * Follows a fuzzer's standard error as it grows. It goes to a file, because Node makes pipes non-blocking, and
 * libFuzzer then drops any output that does not fit.
 */
export class FuzzLog {
  private readonly fd: number;
  private readonly timer: NodeJS.Timeout;
  private readonly output = new Output();
  private readonly buffer = Buffer.alloc(2 ** 16);
  private position = 0;
  private partialLine = '';
  private pid?: string;
  private lastPoll: Moment = { at: performance.now(), waited: 0 };
  private first?: FuzzerStatus & Moment;
  private last?: FuzzerStatus & Moment;

  constructor(private readonly path: string) {
    this.fd = openSync(path, 'w+');
    this.timer = setInterval(() => this.poll(), POLL_INTERVAL_MS);
  }

  /** Returns a shell command that runs `words`, and logs its pid followed by its standard error. */
  commandFor(words: string[]): string {
    return `sh -c 'echo $$ >&2; exec "$@"' sh ${words.map(shellWord).join(' ')} >/dev/null 2>>${shellWord(this.path)}`;
  }

  close(): void {
    clearInterval(this.timer);
    this.poll();
    closeSync(this.fd);
  }

  summary(): FuzzOutput {
    const { first, last } = this;
    const output = this.output
      .bytes()
      .toString()
      .replace(/^\d+\n/, '');
    if (!first || !last) return { output, waitedShare: 0 };
    const [ms, waited] = [last.at - first.at, last.waited - first.waited];
    return {
      output,
      inited: first.event === 'INITED' ? first : undefined,
      last,
      runsPerSecond: ((last.runs - first.runs) * 1000) / Math.max(ms - waited, 1) || undefined,
      waitedShare: Math.min(1, waited / ms),
    };
  }

  private poll(): void {
    const statuses: FuzzerStatus[] = [];
    for (let size = this.buffer.length; size === this.buffer.length; this.position += size) {
      size = readSync(this.fd, this.buffer, 0, this.buffer.length, this.position);
      if (!size) break;
      const chunk = Buffer.from(this.buffer.subarray(0, size));
      this.output.add(chunk);
      const lines = (this.partialLine + chunk.toString('latin1')).split('\n');
      this.partialLine = lines.pop()?.slice(-1000) ?? '';
      this.pid ??= lines.shift();
      statuses.push(...lines.flatMap((line) => parseStatusLine(line) ?? []));
    }
    if (this.position > MAX_LOG_BYTES) ftruncateSync(this.fd, (this.position = 0));

    const now = { at: performance.now(), waited: waitedMs(this.pid) ?? this.lastPoll.waited };
    for (const status of statuses) {
      // Timing starts at the previous poll, and restarts once the seeds have run.
      if (!this.first || status.event === 'INITED') this.first = { ...status, ...this.lastPoll };
      this.last = { ...status, ...now };
    }
    this.lastPoll = now;
  }
}

/** Returns how long a live process's main thread has waited for a core. Only Linux reports this. */
function waitedMs(pid: string | undefined): number | undefined {
  try {
    return Number(readFileSync(`/proc/${pid}/schedstat`, 'latin1').split(' ')[1]) / 1e6;
  } catch {
    return undefined;
  }
}
