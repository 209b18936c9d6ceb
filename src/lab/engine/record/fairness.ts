// Decides which steps a record may not demand. Where the bug changes nothing, the buggy code itself says what is right.
// Where it changes a reply, a solver has only the report and the docs.
import type { RecordedStep } from '../../../contract/record.ts';
import { isWrite, without, type Script, type Step } from '../../source/index.ts';
import type { Erased } from './erased.ts';
import { oddInputFinder } from './input-classes.ts';

export class Fairness {
  private readonly isOdd: (step: Step) => boolean;
  /**
   * Whether a request is invalid in the way that a witness is, on whatever route. Its input may be another one, unless
   * the removed code named that input: then it had a rule of its own, which the report does not give.
   */
  private readonly isLikeWitness: (step: Step) => boolean;

  /** `witnesses` are the requests of the checks that detect the bug, and `ordinary` those that the app is known to accept. */
  constructor(
    private readonly erased: Erased,
    witnesses: Script[],
    ordinary: Script[],
    controls: Script[] = [],
  ) {
    const unknownInputs = oddInputFinder([...witnesses, ...controls, ...ordinary]);
    const oddInputs = oddInputFinder(ordinary);
    this.isOdd = (step) => unknownInputs(step).length > 0;
    const faultOf = (step: Step) => {
      const faults = oddInputs(step).map(
        ({ name, kind }) =>
          `${kind.replace(/^listed | as text/g, '')} ${erased.names.includes(name) ? name : ''}`,
      );
      return String([...new Set(faults)].sort());
    };
    const faults = new Set(witnesses.flatMap((script) => script.slice(-1)).map(faultOf));
    this.isLikeWitness = (step) => faults.has(faultOf(step));
  }

  /** The script without its unfair steps. `affected` holds the indexes of those whose replies the bug changes. */
  fairPart(script: Script, recorded: RecordedStep[], affected: number[]): Script {
    const isRefused = (index: number) => 'refused' in (recorded[index]?.expect ?? {});
    const unfair = affected.flatMap((index) => {
      const step = script[index] as Step;
      // A page may show a refusal with status 200, in words that went with the rule.
      const isLostWording = this.erased.hasLostMessage && 'page' in (recorded[index]?.expect ?? {});
      if (this.erased.unstated.length || isLostWording) return [step];
      const oddWrites = script
        .slice(0, index)
        .filter((each, at) => isWrite(each) && !isRefused(at) && this.isOdd(each));
      const isUnknowable =
        !this.isLikeWitness(step) && (isRefused(index) ? this.erased.hasLostRule : this.isOdd(step));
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
