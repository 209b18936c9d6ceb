import { REPLY_TIMEOUT_MS, routeOf, type ReplyLimit, type Step } from '../../source/index.ts';
import { sitesHeaderOf } from './site-headers.ts';

/** With a bug on, a request hangs once it has taken this long, and so many times its route's slowest reply with none. */
const [HANG_MS, HANG_FACTOR] = [1500, 10];

/** Many bugs drop a reply, and to wait the usual time for each would leave a core idle for half of a search. */
export class HangLimit implements ReplyLimit {
  /** Whether the running app was started with a bug on. */
  hasStartedWithBug = false;

  /** `slowestMs` is by route. Copies of one tree may share it. */
  constructor(private readonly slowestMs = new Map<string, number>()) {}

  msFor(step: Step): number {
    const slowest = this.hasBugOn(step) ? this.slowestMs.get(routeOf(step)) : undefined;
    return Math.min(REPLY_TIMEOUT_MS, HANG_MS + HANG_FACTOR * (slowest ?? Infinity));
  }

  note(step: Step, ms: number): void {
    if (this.hasBugOn(step)) return;
    const route = routeOf(step);
    this.slowestMs.set(route, Math.max(ms, this.slowestMs.get(route) ?? 0));
  }

  private hasBugOn(step: Step): boolean {
    return this.hasStartedWithBug || (sitesHeaderOf(step) ?? 'none') !== 'none';
  }
}
