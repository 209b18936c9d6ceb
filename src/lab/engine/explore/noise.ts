import {
  differences,
  isIdName,
  isWrite,
  leavesOf,
  routeOf,
  subjectOf,
  type Answer,
  type Script,
  type Step,
  type View,
} from '../../source/index.ts';

export interface Difference {
  /** The step's index in its script. */
  index: number;
  view: View;
}

/** The parts of replies that differ between two runs of clean code. A part may be noise only in scripts that write. */
export class Noise {
  private readonly keys = new Set<string>();

  learn(script: Script, first: Answer[], second: Answer[]): void {
    for (const [index, step] of script.entries()) {
      const [a, b] = [first[index], second[index]];
      if (!a || a.status !== b?.status) return;
      // If the replies hold different numbers of values, all parts are shifted, so a difference says nothing about any
      // one part.
      if (leavesOf(a.json).length !== leavesOf(b.json).length) continue;
      for (const view of differences(a, b))
        for (const writes of [true, script.some(isWrite)]) this.keys.add(keyOf(step, view, writes));
    }
  }

  /** Yields the views in which two replies differ, leaving out the noise. */
  *signal(script: Script, step: Step, clean: Answer, buggy: Answer): Generator<View> {
    for (const view of differences(clean, buggy))
      if (!this.keys.has(keyOf(step, view, script.some(isWrite)))) yield view;
  }

  /**
   * Returns the first difference at each step. Concurrent steps are skipped, since chance decides which gets which
   * reply.
   */
  between(
    script: Script,
    clean: Answer[] = [],
    buggy: Answer[] = [],
    counts: (view: View, index: number) => boolean = () => true,
  ): Difference[] {
    const found: Difference[] = [];
    for (const [index, step] of script.entries()) {
      const [a, b] = [clean[index], buggy[index]];
      if (!a || !b || step.together || script[index + 1]?.together) continue;
      for (const view of this.signal(script, step, a, b)) {
        if (!counts(view, index)) continue;
        found.push({ index, view });
        break;
      }
    }
    return found;
  }
}

function keyOf(step: Step, view: View, writes: boolean): string {
  const subject = view.kind === 'line' ? `cell ${view.cell}` : subjectOf(view);
  const place = isIdName(subject) ? '' : `${routeOf(step)} ${view.kind === 'status' ? 'status' : 'body'}`;
  return `${writes} ${place} ${subject}`;
}
