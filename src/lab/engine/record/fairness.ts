// Decides which steps a record may not demand. Where the bug changes nothing, the buggy code itself says what is right.
// Where it changes a reply, a solver has only the report and the docs.
import type { RecordedStep } from '../../../contract/record.ts';
import { inputsOf, isWrite, nameAt, routeOf, without, type Script, type Step } from '../../source/index.ts';
import type { Erased } from './erased.ts';
import { classOfInput, oddInputTest } from './input-classes.ts';

/** The route with each input's name and class. */
const formOfRequest = (step: Step) =>
  [
    routeOf(step),
    ...inputsOf(step)
      .filter(([[place]]) => place === 'body' || place === 'query')
      .map(([path, leaf]) => `${nameAt(path)} ${classOfInput(leaf)}`)
      .sort(),
  ].join();

export class Fairness {
  private readonly isOdd: (step: Step) => boolean;
  private readonly exampleForms: Set<string>;

  /** `examples` are the requests of the case's own checks, and `ordinary` those that the app is known to accept. */
  constructor(
    private readonly erased: Erased,
    examples: Script[],
    ordinary: Script[],
  ) {
    this.isOdd = oddInputTest([...examples, ...ordinary]);
    this.exampleForms = new Set(examples.flat().map(formOfRequest));
  }

  /** The script without its unfair steps. `affected` holds the indexes of those whose replies the bug changes. */
  fairPart(script: Script, recorded: RecordedStep[], affected: number[]): Script {
    const isRefused = (index: number) => 'refused' in (recorded[index]?.expect ?? {});
    const unfair = affected.flatMap((index) => {
      const step = script[index] as Step;
      if (this.erased.unstated.length) return [step];
      const oddWrites = script
        .slice(0, index)
        .filter((each, at) => isWrite(each) && !isRefused(at) && this.isOdd(each));
      const isUnknowable = isRefused(index)
        ? this.erased.hasLostRule && !this.exampleForms.has(formOfRequest(step))
        : this.isOdd(step);
      return isUnknowable ? [...oddWrites, step] : oddWrites;
    });
    // A fix that writes the lost rule anew may well refuse an odd input that the old rule let through.
    const tolerated = this.erased.hasLostRule
      ? script.filter((step, index) => !isRefused(index) && this.isOdd(step))
      : [];
    return [...unfair, ...tolerated].reduce((left, { id }) => without(left, id), script);
  }
}

/** A fix may mend a fault in one of its callers alone, so a fair report names the routes on which the record shows it. */
export const reportNamingRoutes = (report: string, routes: string[]): string =>
  routes.length
    ? `${report.trimEnd()}\n\nThe fault also shows in the replies to ${routes.map((route) => `\`${route}\``).join(', ')}.\n`
    : report;
