import { reachedBy, switchedTo, type Difference, type MutantCopy, type Noise } from '../../engine/index.ts';
import { jsonText, look, type Answer, type Script, type View } from '../../source/index.ts';

/** Each costs a start, so after so many the rest of a batch is not sent. */
const MOST_CRASHES = 2;

export interface Comparison {
  script: Script;
  right: Answer[];
  wrong: Answer[];
  /** From the step on that first reaches the site. */
  found: Difference[];
  /** What differs in the last reply, if the steps before it went alike. */
  view?: View;
}

/** Sends the scripts in order to a new app with clean code, and to one with the site on. */
export async function compareMutant(
  rig: MutantCopy,
  site: number,
  noise: Noise,
  scripts: Script[],
): Promise<Comparison[]> {
  const clean = await rig.run(scripts);
  const buggy = await rig.run(scripts, { on: [site], watch: site });
  return scripts.map((script, at) => {
    const [right = [], wrong = []] = [clean[at], buggy[at]];
    return comparedOf(site, script, right, wrong, noise.between(script, right, wrong));
  });
}

/**
 * The same on one running app, with the site switched for each request, which saves two starts a batch. A difference
 * counts only if clean code then gives its first answer again, so a bug that shows only in growing data is missed.
 */
export async function compareInPlace(
  rig: MutantCopy,
  site: number,
  noise: Noise,
  scripts: Script[],
): Promise<Comparison[]> {
  const send = (on: number | 'none', script: Script) => rig.sendWarm(switchedTo(on, script), { watch: site });
  const results: Comparison[] = [];
  let crashes = 0;
  for (const script of scripts) {
    const right = crashes < MOST_CRASHES ? await send('none', script) : [];
    const wrong = right.some((answer) => reachedBy(answer).includes(site)) ? await send(site, script) : right;
    const again = noise.between(script, right, wrong).length ? await send('none', script) : right;
    if (wrong.some(({ status }) => !status)) crashes++;
    const isSteady = (view: View, at: number) =>
      jsonText(look(right[at], view)) === jsonText(look(again[at], view));
    results.push(comparedOf(site, script, right, wrong, noise.between(script, right, wrong, isSteady)));
  }
  return results;
}

function comparedOf(
  site: number,
  script: Script,
  right: Answer[],
  wrong: Answer[],
  all: Difference[],
): Comparison {
  const isReached = (index: number) =>
    [right, wrong].some((answers) =>
      answers.slice(0, index + 1).some((answer) => reachedBy(answer).includes(site)),
    );
  const found = all.filter(({ index }) => isReached(index));
  // After a refusal on one side only, all that follows differs too, and tells nothing more.
  const first = found.find(({ index, view }) => view.kind === 'status' || index === script.length - 1);
  return { script, right, wrong, found, view: first?.index === script.length - 1 ? first.view : undefined };
}

/** Clean code has taken every step before the last. */
export const isSound = ({ script, right }: Comparison): boolean =>
  right.length === script.length && right.slice(0, -1).every(({ status }) => status < 400);
