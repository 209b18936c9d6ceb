// A session's time limit. It also tracks the provider's faults, so that the time and money they cost are not blamed
// on the agent.
import type { Ending } from '../../../contract/race.ts';
import { plural, type CallEnd } from '../../core/index.ts';
import { CapReached } from '../ledger/caps.ts';
import { LaneEnded, SELF_INFLICTED_ENDINGS } from './ending.ts';

/**
 * When time is up, an open call counts as hung once it has taken this many times as long as the slowest answered
 * call.
 */
const HANG_FACTOR = 5;
const MIN_HANG_MS = 60_000;

export class SessionClock {
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;
  private readonly openCalls = new Set<{ startedAt: number }>();
  private deadline = Infinity;
  private timer: NodeJS.Timeout | undefined;
  private slowestMs = 0;
  /** The provider's newest fault since its last answer, and its newest fault that was charged for. */
  private currentFault: string | undefined;
  private lastChargedFault: string | undefined;

  /** `subject` begins the message that the time is up. `msUsed` is the time that resumed jobs have used. */
  constructor(
    private readonly minutes: number,
    private readonly options: { subject?: string; msUsed?: number } = {},
  ) {}

  /** The time that has counted against the limit since `start`, without failed calls. It is 0 unless the clock runs. */
  get elapsedMs(): number {
    return Math.max(0, this.allowedMs - (this.deadline - performance.now()));
  }

  private get allowedMs(): number {
    return this.minutes * 60_000 - (this.options.msUsed ?? 0);
  }

  start(): void {
    this.deadline = performance.now() + this.allowedMs;
    this.checkDeadline();
  }

  stop(): void {
    this.deadline = Infinity;
    clearTimeout(this.timer);
  }

  readonly onCall = (): ((end: CallEnd) => void) => {
    const call = { startedAt: performance.now() };
    this.openCalls.add(call);
    return (end) => {
      const ms = performance.now() - call.startedAt;
      this.openCalls.delete(call);
      if (end === 'answered') {
        this.slowestMs = Math.max(this.slowestMs, ms);
        this.currentFault = undefined;
      } else if (end !== 'dropped') {
        this.deadline += ms + end.pauseMs;
        this.currentFault = end.fault;
        if (end.isCharged) this.lastChargedFault = end.fault;
      }
      this.checkDeadline(end === 'answered');
    };
  };

  /** Returns the error, or a provider's fault instead if that is what brought the session to a limit. */
  causeOf(error: unknown): unknown {
    const isLaneCap = error instanceof CapReached && error.cap === 'lane';
    const isSelfInflicted = error instanceof LaneEnded && SELF_INFLICTED_ENDINGS.includes(error.ending);
    if (isSelfInflicted && this.currentFault) return new LaneEnded('provider_fault', this.currentFault);
    return isLaneCap && this.lastChargedFault
      ? new LaneEnded(
          'provider_fault',
          `${this.lastChargedFault} Failed calls used up a part of the attempt's budget.`,
        )
      : error;
  }

  private checkDeadline(isAnswered = false): void {
    clearTimeout(this.timer);
    if (this.deadline === Infinity || this.signal.aborted) return;
    const now = performance.now();
    const [oldest] = isAnswered ? [] : this.openCalls;
    const hangMs = Math.max(HANG_FACTOR * this.slowestMs, Math.min(MIN_HANG_MS, this.minutes * 60_000));
    const until = now < this.deadline || !oldest ? this.deadline : oldest.startedAt + hangMs;
    if (now < until) this.timer = setTimeout(() => this.checkDeadline(), until - now);
    else if (!oldest)
      this.end('time_cap', `${this.options.subject ?? 'It'} has used its ${plural(this.minutes, 'minute')}.`);
    else {
      const seconds = Math.round((now - oldest.startedAt) / 1000);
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
