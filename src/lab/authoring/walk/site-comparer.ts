// Compares clean code with one site's bug, and tells which differences hold alone, again, and on another day.
import { CLOCK_SHIFT_DAYS, type MutantCopy } from '../../engine/index.ts';
import {
  changesData,
  isWrite,
  jsonText,
  look,
  nextId,
  renewed,
  shrink,
  type Script,
  type Step,
} from '../../source/index.ts';
import type { Witness } from './boundary-checks.ts';
import { compareInPlace, compareMutant, type Comparison } from './compare.ts';
import type { SiteInputs } from './site-inputs.ts';
import type { Surveyed } from './survey.ts';

const MAX_SHRINK_ROUNDS = 3;
const MAX_HITS_TO_REPEAT = 12;

export const postsIn = (script: Script): Step[] =>
  script.filter(({ method, login }) => method === 'POST' && !login);

export class SiteComparer {
  /** `inputs` observes each comparison. With `isShort`, the app keeps running where it can. */
  constructor(
    private readonly mutantCopy: MutantCopy,
    private readonly number: number,
    private readonly explored: Surveyed,
    private readonly inputs: SiteInputs,
    private readonly isShort: boolean,
  ) {}

  async compare(scripts: Script[]): Promise<Comparison[]> {
    const results = await (this.isInPlace
      ? compareInPlace(this.mutantCopy, this.number, this.explored.noise, scripts)
      : this.compareAfresh(scripts));
    this.inputs.observe(results);
    return results;
  }

  compareAfresh(scripts: Script[]): Promise<Comparison[]> {
    return compareMutant(this.mutantCopy, this.number, this.explored.noise, scripts);
  }

  /** Code that runs at load cannot be switched for one request. */
  get isInPlace(): boolean {
    return this.isShort && !this.explored.ties.has(this.number);
  }

  /**
   * Keeps the hits that show again. Many differences in a batch come from data that other scripts left, or from chance.
   */
  async repeatable<T extends Witness>(hits: T[]): Promise<T[]> {
    if (this.isInPlace || !hits.some(({ script }) => script.some(isWrite))) return hits;
    const scripts = hits.slice(0, MAX_HITS_TO_REPEAT).map(({ script }) => script);
    const [results, again] = [await this.compare(scripts), await this.mutantCopy.run(scripts)];
    return hits.filter((_, at) => {
      const { view, right = [] } = results[at] ?? {};
      return view && jsonText(look(right.at(-1), view)) === jsonText(look(again[at]?.at(-1), view));
    });
  }

  /**
   * Shrinks a script so that it still shows the bug alone on a new app. A script that was sent in a batch may rely on
   * other scripts' data, so each failed round requires one more POST: one of its own, or a repeat of one.
   */
  async shrinkToStandalone(given: Script, status: number): Promise<Script | undefined> {
    const shows = ({ view, right }: Comparison) => !!view && right.at(-1)?.status === status;
    let script = given;
    for (let minPosts = 0, round = 0; round < MAX_SHRINK_ROUNDS; round++) {
      const small = await shrink(script, async (scripts) =>
        (await this.compare(scripts)).map((each) => shows(each) && postsIn(each.script).length >= minPosts),
      );
      if (!small || !script.some(changesData)) return small;
      if ((await this.compareAfresh([small])).every(shows)) return small;
      const [post] = postsIn(small);
      minPosts = postsIn(small).length + 1;
      if (minPosts <= postsIn(script).length) continue;
      if (!post) break;
      script = small.toSpliced(small.indexOf(post), 0, { ...renewed(post, small), id: nextId(small) });
    }
    return undefined;
  }

  /**
   * Keeps the results whose right value is the same with the app's clock set ahead. They must come from a newly started
   * app.
   */
  async independentOfClock(results: Comparison[]): Promise<Comparison[]> {
    const later = await this.mutantCopy.run(
      results.map(({ script }) => script),
      { days: CLOCK_SHIFT_DAYS },
    );
    return results.filter(
      ({ view, right }, at) =>
        view && jsonText(look(later[at]?.at(-1), view)) === jsonText(look(right.at(-1), view)),
    );
  }
}
