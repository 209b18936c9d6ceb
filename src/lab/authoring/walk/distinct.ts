// Tells whether a witness adds anything to those before it.
import { seenIn, withAbsent, type SiteValues } from '../../engine/index.ts';
import { inputsOf, isIdName, jsonText, keyOfScript, look, nameAt, subjectOf } from '../../source/index.ts';
import type { Comparison } from './compare.ts';

/** Its right and wrong value, unless those say too little to tell one witness from another. */
function valuesOf({ view, right, wrong }: Comparison): string | undefined {
  if (!view || view.kind === 'status' || isIdName(subjectOf(view))) return undefined;
  const values = jsonText([right, wrong].map((answers) => look(answers.at(-1), view) ?? null));
  return values.length > 16 ? values : undefined;
}

/** The values that a wrong fix could hard-code, at one site. */
export class SiteInputs {
  /** Values at the site, such as ids, that change when the same script is sent again. */
  readonly incidental = new Set<string>();
  /** What the site has seen in each script that reached it, by the code that reads the value. */
  private readonly sights: SiteValues[] = [];

  /** `tied` are the names of the inputs that a site describes, if it runs at load. */
  constructor(private readonly tied?: string[]) {}

  note(results: Comparison[]): void {
    this.sights.push(...results.map(({ wrong }) => seenIn(wrong)).filter(({ size }) => size));
  }

  /** Whether no value at the site has depended on the request, so that no guard can be made there. */
  get isBlind(): boolean {
    const codes = new Set(this.sights.flatMap((seen) => [...seen.keys()]));
    return !!this.tied || ![...codes].some((code) => this.varies(code));
  }

  private varies(code: string): boolean {
    return new Set(this.sights.map((seen) => String(seen.get(code)))).size > 1;
  }

  /**
   * A witness must show other values than an earlier one, or else lack some input of that. The second will do only
   * for a status or the like, or if `isLenient`.
   */
  isLike(given: Comparison, earlier: Comparison, isLenient: boolean): boolean {
    if (keyOfScript(given.script) === keyOfScript(earlier.script)) return true;
    const values = valuesOf(given);
    if (values && values !== valuesOf(earlier)) return false;
    if (values && !isLenient) return true;
    const [inputs, others = []] = withAbsent([this.of(given), this.of(earlier)]);
    const { isBlind } = this;
    const before = [...others].filter(
      ([code]) => isBlind || (this.varies(code) && !this.incidental.has(code)),
    );
    return (
      before.length > 0 &&
      before.every(([code, all]) => all.every((value) => inputs?.get(code)?.includes(value)))
    );
  }

  /** What the site saw. A schema is given its tied fields, and for a blind site the whole last request stands in. */
  private of({ script, wrong }: Comparison): SiteValues {
    if (!this.isBlind) return seenIn(wrong);
    if (!this.tied) return new Map([['request', [keyOfScript(script.slice(-1))]]]);
    const inputs = script.filter(({ login }) => !login).flatMap(inputsOf);
    const sentAs = (name: string) =>
      JSON.stringify(inputs.filter(([path]) => nameAt(path) === name).map(([, leaf]) => leaf));
    return new Map(this.tied.map((name) => [name, [sentAs(name)]]));
  }
}
