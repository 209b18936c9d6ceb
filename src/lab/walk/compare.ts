import { reachedBy, type Rig } from '../probe/rig.ts';
import type { Answer, Script } from '../traffic/script.ts';
import type { View } from '../traffic/views.ts';
import type { Difference, Noise } from './noise.ts';

export interface Compared {
  script: Script;
  right: Answer[];
  wrong: Answer[];
  /** From the step on that first reaches the site. */
  found: Difference[];
  /** What differs in the last reply, if the steps before it went alike. */
  view?: View;
}

/** Sends the scripts in order to a new app with clean code, and to one with the site on. */
export async function compare(rig: Rig, site: number, noise: Noise, scripts: Script[]): Promise<Compared[]> {
  const clean = await rig.run(scripts);
  const buggy = await rig.run(scripts, { on: [site], watch: site });
  return scripts.map((script, at) => {
    const [right = [], wrong = []] = [clean[at], buggy[at]];
    const isReached = (index: number) =>
      [right, wrong].some((answers) =>
        answers.slice(0, index + 1).some((answer) => reachedBy(answer).includes(site)),
      );
    const found = noise.between(script, right, wrong).filter(({ index }) => isReached(index));
    // After a refusal on one side only, all that follows differs too, and tells nothing more.
    const first = found.find(({ index, view }) => view.kind === 'status' || index === script.length - 1);
    return { script, right, wrong, found, view: first?.index === script.length - 1 ? first.view : undefined };
  });
}

/** Clean code has taken every step before the last. */
export const isSound = ({ script, right }: Compared): boolean =>
  right.length === script.length && right.slice(0, -1).every(({ status }) => status < 400);
