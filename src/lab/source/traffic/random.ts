import { sha256 } from '../../core/index.ts';

/** A random generator whose seed gives the same choices on any machine. */
export class Random {
  private pool = '';
  private refills = 0;

  constructor(private readonly seed: string) {}

  /** From 0 up to, but not including, `limit`. */
  below(limit: number): number {
    this.pool ||= sha256(`${this.seed} ${this.refills++}`);
    const drawn = parseInt(this.pool.slice(0, 8), 16);
    this.pool = this.pool.slice(8);
    return Math.floor((drawn / 2 ** 32) * limit);
  }

  chance(probability: number): boolean {
    return this.below(1000) < probability * 1000;
  }

  pick<T>(items: readonly T[]): T | undefined {
    return items[this.below(items.length)];
  }

  /** Picks a non-empty list and then an item, so that a short list has the same weight as a long one. */
  pickAmong<T>(...lists: (readonly T[])[]): T | undefined {
    return this.pick(this.pick(lists.filter((list) => list.length)) ?? []);
  }

  shuffled<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.below(left.length), 1));
  }
}
