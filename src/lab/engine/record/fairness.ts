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
    return unfair.reduce((left, { id }) => without(left, id), script);
  }
}
