// An attempt's time limit. It also watches the provider, whose faults must not use up the solver's time or money.
import type { Ending } from '../../../contract/race.ts';
import { plural, type CallEnd } from '../../core/index.ts';
import { CapReached } from '../ledger/caps.ts';
import { LaneEnded, SELF_INFLICTED_ENDINGS } from './ending.ts';

/** A call that is still open when time is up hangs, once it has taken this many times as long as the slowest answer. */
const PATIENCE_FACTOR = 5;
const LEAST_PATIENCE_MS = 60_000;

export class SessionClock {
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;
  private readonly open = new Set<{ since: number }>();
  private deadline = Infinity;
  private timer: NodeJS.Timeout | undefined;
  private slowestMs = 0;
  /** The provider's fault since its last answer, and the last one that was charged for. */
  private failing: string | undefined;
  private charged: string | undefined;

  /** `subject` begins the message that the time is up. `msUsed` is the time that resumed jobs have used. */
  constructor(
    private readonly minutes: number,
    private readonly options: { subject?: string; msUsed?: number } = {},
  ) {}

  start(): void {
    this.deadline = performance.now() + this.minutes * 60_000 - (this.options.msUsed ?? 0);
    this.look();
  }

  stop(): void {
    this.deadline = Infinity;
    clearTimeout(this.timer);
  }

  readonly onCall = (): ((end: CallEnd) => void) => {
    const call = { since: performance.now() };
    this.open.add(call);
    return (end) => {
      const ms = performance.now() - call.since;
      this.open.delete(call);
      if (end === 'answered') {
        this.slowestMs = Math.max(this.slowestMs, ms);
        this.failing = undefined;
      } else if (end !== 'dropped') {
        this.deadline += ms + end.pauseMs;
        this.failing = end.fault;
        if (end.isCharged) this.charged = end.fault;
      }
      this.look(end === 'answered');
    };
  };

  /** What ended the attempt, or the provider's fault if that is what brought it to a limit. */
  causeOf(error: unknown): unknown {
    const isBudget = error instanceof CapReached && error.cap === 'lane';
    const isOwn = error instanceof LaneEnded && SELF_INFLICTED_ENDINGS.includes(error.ending);
    if (isOwn && this.failing) return new LaneEnded('provider_fault', this.failing);
    return isBudget && this.charged
      ? new LaneEnded(
          'provider_fault',
          `${this.charged} Failed calls used up a part of the attempt's budget.`,
        )
      : error;
  }

  private look(isAnswered = false): void {
    clearTimeout(this.timer);
    if (this.deadline === Infinity || this.signal.aborted) return;
    const now = performance.now();
    const [oldest] = isAnswered ? [] : this.open;
    const patience = Math.max(
      PATIENCE_FACTOR * this.slowestMs,
      Math.min(LEAST_PATIENCE_MS, this.minutes * 60_000),
    );
    const until = now < this.deadline || !oldest ? this.deadline : oldest.since + patience;
    if (now < until) this.timer = setTimeout(() => this.look(), until - now);
    else if (!oldest)
      this.end('time_cap', `${this.options.subject ?? 'It'} has used its ${plural(this.minutes, 'minute')}.`);
    else {
      const seconds = Math.round((now - oldest.since) / 1000);
      this.end(
        'provider_fault',
        `The provider had left a call unanswered for ${seconds} s when the time was up.`,
      );
    }
  }

  private end(ending: Ending, message: string): void {
    this.controller.abort(new LaneEnded(ending, message));
  }
}
