// What a command is waiting for, so that the terminal is never silent for long.
import type { Entry } from '../contract/events.ts';
import { clipped, lastLines } from '../lab/api/index.ts';

export const PHASE_LABELS = {
  install: 'installing',
  build: 'building',
  prepare: 'preparing data',
  start: 'starting',
  suite: 'running the suite',
  round: 'running the checks',
};

interface Wait {
  what: string;
  since: number;
  output?: () => Buffer;
}

const MAX_LINES = 4;
const STORING = 'storing the files of the';

function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  return seconds < 120 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** The phases that copies are in, and the calls to models that are under way. */
export class WaitTracker {
  private readonly waits = new Map<string, Wait>();
  private readonly queued = new Set<{ since: number }>();
  /** The last step that the command announced. */
  private step = { text: '', since: Date.now() };

  follow(entry: Entry): void {
    const { waits } = this;
    if (entry.type === 'note' && entry.level === 'info') this.begin(entry.text);
    // Any event of a copy ends the announced step, except a start, of which a search makes hundreds. After an install or
    // a build, the next step is storing its files.
    const isStoring = entry.type === 'phase_ended' && entry.ok && ['install', 'build'].includes(entry.phase);
    const isStart = 'phase' in entry && entry.phase === 'start';
    if ('copy' in entry && !isStart) this.begin(isStoring ? `${STORING} ${entry.phase}` : '');
    if (entry.type === 'phase_started')
      waits.set(entry.copy, { what: PHASE_LABELS[entry.phase], since: entry.at });
    if (entry.type === 'phase_ended' || entry.type === 'copy_ended') waits.delete(entry.copy);
    if (entry.type === 'lane_stage') waits.set(entry.lane, { what: entry.stage, since: entry.at });
    if (entry.type === 'message') {
      // After the model's own message its tools run, and after any other the model is called.
      const what = entry.call ? `running ${clipped(entry.summary, 40)}` : 'waiting for the model';
      waits.set(entry.lane, { what, since: entry.at });
    }
    if (entry.type === 'lane_ended') waits.delete(entry.lane);
  }

  private begin(text: string): void {
    this.step = { text: text.trim().split('\n')[0] ?? '', since: Date.now() };
  }

  readonly queue = (): (() => void) => {
    const waiter = { since: Date.now() };
    this.queued.add(waiter);
    return () => void this.queued.delete(waiter);
  };

  readonly watch = (copy: string, output: () => Buffer): void => {
    const wait = this.waits.get(copy);
    if (wait) wait.output = output;
  };

  /** The longest waits first. */
  lines(): string[] {
    const now = Date.now();
    const waits = [...this.waits].sort(([, a], [, b]) => a.since - b.since);
    const lines = waits.slice(0, MAX_LINES).map(([who, { what, since, output }]) => {
      const lastLine = output ? lastLines(output().subarray(-2000), 1).split('\r').at(-1)?.trim() : '';
      return `  ${who.padEnd(14)} still ${what} (${duration(now - since)})${lastLine ? `: ${clipped(lastLine, 100)}` : ''}`;
    });
    if (waits.length > MAX_LINES) lines.push(`  and ${waits.length - MAX_LINES} more`);
    const [first] = this.queued;
    const { text, since } =
      first && !this.step.text.startsWith(STORING)
        ? { text: 'waiting for a core, which other copies of this workspace hold', since: first.since }
        : this.step;
    return lines.length
      ? lines
      : [`  still working (${duration(now - since)})${text && `: ${clipped(text, 100)}`}`];
  }
}
