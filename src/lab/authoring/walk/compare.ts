import { reachedBy, switchedTo, type Difference, type MutantCopy, type Noise } from '../../engine/index.ts';
import { jsonText, look, type Answer, type Script, type View } from '../../source/index.ts';

/** Each crash costs a restart of the app, so the rest of a batch is skipped after this many. */
const MAX_CRASHES_PER_BATCH = 2;

export interface Comparison {
  script: Script;
  right: Answer[];
  wrong: Answer[];
  /** The differences in the first step that reaches the site, and in later steps. */
  found: Difference[];
  /**
   * The part of the last reply that differs. Undefined if none does, or if an earlier step's status already differed.
   */
  view?: View;
}

/**
 * Sends the scripts in order to two newly started apps: one with clean code, and one with the site's bug switched on.
 */
export async function compareMutant(
  mutantCopy: MutantCopy,
  site: number,
  noise: Noise,
  scripts: Script[],
): Promise<Comparison[]> {
  const clean = await mutantCopy.run(scripts);
  const buggy = await mutantCopy.run(scripts, { on: [site], watch: site });
  return scripts.map((script, at) => {
    const [right = [], wrong = []] = [clean[at], buggy[at]];
    return toComparison(site, script, right, wrong, noise.between(script, right, wrong));
  });
}

/**
 * Like `compareMutant`, but on one running app with the site switched per request, which saves two starts per batch. A
 * difference counts only if clean code then repeats its first answer, so a bug that shows only as data accumulates is
 * missed.
 */
export async function compareInPlace(
  mutantCopy: MutantCopy,
  site: number,
  noise: Noise,
  scripts: Script[],
): Promise<Comparison[]> {
  const send = (on: number | 'none', script: Script) =>
    mutantCopy.sendWarm(switchedTo(on, script), { watch: site });
  const results: Comparison[] = [];
  let crashes = 0;
  for (const script of scripts) {
    const right = crashes < MAX_CRASHES_PER_BATCH ? await send('none', script) : [];
    const wrong = right.some((answer) => reachedBy(answer).includes(site)) ? await send(site, script) : right;
    const again = noise.between(script, right, wrong).length ? await send('none', script) : right;
    if (wrong.some(({ status }) => !status)) crashes++;
    const isSteady = (view: View, at: number) =>
      jsonText(look(right[at], view)) === jsonText(look(again[at], view));
    results.push(toComparison(site, script, right, wrong, noise.between(script, right, wrong, isSteady)));
  }
  return results;
}

function toComparison(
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
  // Once only one side refuses a step, all later steps differ too, and those differences add no information.
  const first = found.find(({ index, view }) => view.kind === 'status' || index === script.length - 1);
  return { script, right, wrong, found, view: first?.index === script.length - 1 ? first.view : undefined };
}

/** Whether clean code answered the whole script, and accepted every step before the last. */
export const setupSucceeded = ({ script, right }: Comparison): boolean =>
  right.length === script.length && right.slice(0, -1).every(({ status }) => status < 400);
