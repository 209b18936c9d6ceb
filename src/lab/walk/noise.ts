import { routeOf, type Answer, type Script, type Step } from '../traffic/script.ts';
import { differences, isIdName, subjectOf, type View } from '../traffic/views.ts';

export interface Difference {
  /** The step's place in its script. */
  index: number;
  view: View;
}

/** The parts of replies that differ between two runs of clean code. */
export class Noise {
  private readonly keys = new Set<string>();

  learn(script: Script, first: Answer[], second: Answer[]): void {
    for (const [index, step] of script.entries()) {
      const [a, b] = [first[index], second[index]];
      if (!a || a.status !== b?.status) return;
      for (const view of differences(a, b)) this.keys.add(keyOf(step, view));
    }
  }

  /** The views in which two replies differ for some other reason. */
  *signal(step: Step, clean: Answer, buggy: Answer): Generator<View> {
    for (const view of differences(clean, buggy)) if (!this.keys.has(keyOf(step, view))) yield view;
  }

  /** The steps that differ. Of requests sent together, which gets what is chance. */
  between(script: Script, clean: Answer[] = [], buggy: Answer[] = []): Difference[] {
    const found: Difference[] = [];
    for (const [index, step] of script.entries()) {
      const [a, b] = [clean[index], buggy[index]];
      if (!a || !b || step.together || script[index + 1]?.together) continue;
      const [view] = this.signal(step, a, b);
      if (view) found.push({ index, view });
    }
    return found;
  }
}

function keyOf(step: Step, view: View): string {
  const subject = view.kind === 'line' ? `cell ${view.cell}` : subjectOf(view);
  return isIdName(subject)
    ? subject
    : `${routeOf(step)} ${view.kind === 'status' ? 'status' : 'body'} ${subject}`;
}
