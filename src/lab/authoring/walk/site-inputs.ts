// Decides whether a new witness adds anything to the earlier ones.
import { seenIn, withAbsent, type SiteValues } from '../../engine/index.ts';
import { inputsOf, isIdName, jsonText, keyOfScript, look, nameAt, subjectOf } from '../../source/index.ts';
import type { Comparison } from './compare.ts';

/** Returns the right and wrong values as text, or undefined if they are too generic to tell witnesses apart. */
function shownValues({ view, right, wrong }: Comparison): string | undefined {
  if (!view || view.kind === 'status' || isIdName(subjectOf(view))) return undefined;
  const values = jsonText([right, wrong].map((answers) => look(answers.at(-1), view) ?? null));
  return values.length > 16 ? values : undefined;
}

/** Tracks the values that one site sees, which are the values that a wrong fix could hard-code. */
export class SiteInputs {
  /** The expressions whose values, such as ids, change when the same script is sent again. */
  readonly incidental = new Set<string>();
  /** For each script that reached the site: the values that the site saw, by the expression that reads them. */
  private readonly observations: SiteValues[] = [];
  /** The expressions whose values differ between those scripts. */
  private varying = new Set<string>();

  /** `tiedInputs` is set for a site that runs at load time: the names of the inputs that the site describes. */
  constructor(private readonly tiedInputs?: string[]) {}

  observe(results: Comparison[]): void {
    this.observations.push(...results.map(({ wrong }) => seenIn(wrong)).filter(({ size }) => size));
    const codes = new Set(this.observations.flatMap((seen) => [...seen.keys()]));
    const varies = (code: string) =>
      new Set(this.observations.map((seen) => String(seen.get(code)))).size > 1;
    this.varying = new Set([...codes].filter(varies));
  }

  /** Whether no value at the site has depended on the request. If so, no guard on its values can make a wrong fix. */
  get seesNoInput(): boolean {
    return !!this.tiedInputs || !this.varying.size;
  }

  /**
   * Whether `given` adds nothing to `earlier`. A witness is new if it shows different right and wrong values. It is
   * also new if it lacks one of the earlier witness's inputs, but that rule applies only when the values are generic
   * (such as a status) or `isLenient` is set.
   */
  isRedundant(given: Comparison, earlier: Comparison, isLenient: boolean): boolean {
    if (keyOfScript(given.script) === keyOfScript(earlier.script)) return true;
    const values = shownValues(given);
    if (values && values !== shownValues(earlier)) return false;
    if (values && !isLenient) return true;
    const [inputs, others = []] = withAbsent([this.inputValues(given), this.inputValues(earlier)]);
    const before = [...others].filter(
      ([code]) => this.seesNoInput || (this.varying.has(code) && !this.incidental.has(code)),
    );
    return (
      before.length > 0 &&
      before.every(([code, all]) => all.every((value) => inputs?.get(code)?.includes(value)))
    );
  }

  /**
   * Returns the values that the site saw. For a load-time site these are its tied fields. For any other site that sees
   * no input, the whole last request is used.
   */
  private inputValues({ script, wrong }: Comparison): SiteValues {
    if (!this.seesNoInput) return seenIn(wrong);
    if (!this.tiedInputs) return new Map([['request', [keyOfScript(script.slice(-1))]]]);
    const inputs = script.filter(({ login }) => !login).flatMap(inputsOf);
    const sentAs = (name: string) =>
      JSON.stringify(inputs.filter(([path]) => nameAt(path) === name).map(([, leaf]) => leaf));
    return new Map(this.tiedInputs.map((name) => [name, [sentAs(name)]]));
  }
}
