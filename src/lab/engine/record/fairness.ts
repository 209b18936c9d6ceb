// Decides which steps a record may not demand. Where the bug changes nothing, the buggy code itself says what is right.
// Where it changes a reply, a solver has only the report and the docs.
import type { RecordedBatch } from '../../../contract/record.ts';
import {
  changesData,
  isIdSegment,
  isWrite,
  needsOf,
  routeOf,
  subjectsOf,
  without,
  type Script,
  type Step,
} from '../../source/index.ts';
import type { Erased } from './erased.ts';
import { oddInputFinder } from './input-classes.ts';

export class Fairness {
  /** Whether a request has an input that is odd beside those of the known requests. */
  readonly isOdd: (step: Step) => boolean;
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

  /** A batch's scripts without their unfair steps. For each script, `affected` holds the indexes of the steps whose replies the bug changes. */
  fairParts(scripts: Script[], recorded: RecordedBatch, affected: number[][]): Script[] {
    const { hasLostRule, hasLostMessage, unstated } = this.erased;
    /** The batch's accepted writes of an odd value. What the faulty code should make of such a row is unknown, too. */
    const oddWrites: Step[] = [];
    return scripts.map((script, at) => {
      const unfair: Step[] = [];
      for (const [index, step] of script.entries()) {
        const expect = recorded[at]?.[index]?.expect ?? {};
        const [isRefused, isAffected] = ['refused' in expect, !!affected[at]?.includes(index)];
        const isOdd = !isRefused && this.isOdd(step);
        const isShown = isAffected && this.isLikeWitness(step);
        // A page may show a refusal with status 200, in words that went with the rule.
        const isErased = unstated.length > 0 || (hasLostMessage && 'page' in expect);
        const usesOddData = oddWrites.some((write) => mayUse(step, isRefused, write, script));
        const isUnknowable = !isShown && (isRefused ? hasLostRule : isOdd);
        // A fix that writes the lost rule anew may well refuse an odd input that the old rule let through.
        const isTolerated = hasLostRule && isOdd && !isShown;
        if (isTolerated || (isAffected && (isErased || isUnknowable || usesOddData))) unfair.push(step);
        else if (isOdd && !isShown && changesData(step)) oddWrites.push(step);
      }
      return unfair.reduce((left, { id }) => without(left, id), script);
    });
  }
}

/** Whether the reply to a step of this script may depend on what an earlier write of the batch has stored. */
function mayUse(step: Step, isRefused: boolean, write: Step, script: Script): boolean {
  if (!isWrite(step) && !isRefused) return true;
  const isUpdate = write.path.some(isIdSegment);
  // Of another script's rows, a write reaches only those that the app starts with.
  if (!script.includes(write)) return isUpdate && !subjectsOf(write).length;
  return isUpdate || routeOf(write) !== routeOf(step) || needsOf(step).includes(write.id);
}

/** A fix may mend a fault in one of its callers alone, so a fair report names the routes on which the record shows it. */
export const reportNamingRoutes = (report: string, routes: string[]): string =>
  routes.length
    ? `${report.trimEnd()}\n\nThe fault also shows in the replies to ${routes.map((route) => `\`${route}\``).join(', ')}.\n`
    : report;
