// Decides which steps a record may not demand. Where the bug changes nothing, the buggy code itself says what is right.
// Where it changes a reply, a solver has only the report and the docs.
import type { RecordedBatch } from '../../../contract/record.ts';
import {
  changesData,
  isIdSegment,
  isWrite,
  leavesOf,
  nameAt,
  needsOf,
  routeOf,
  subjectsOf,
  without,
  type Script,
  type Step,
} from '../../source/index.ts';
import type { Erased } from './erased.ts';
import { ID_IN_PATH, oddInputFinder, type ClassedInput } from './input-classes.ts';
import { StatedValues } from './stated-values.ts';

/** The statuses that blame a request's own values, and not the data that it meets. */
const INVALID = [400, 422];

export class Fairness {
  /** The inputs of a request that are odd beside those of all known requests. */
  private readonly unknownInputs: (step: Step) => ClassedInput[];
  /** The same, beside the ordinary requests alone. A witness may have such an input. */
  private readonly oddInputs: (step: Step) => ClassedInput[];
  private readonly witnessFaults: Set<string>;
  /** Whether a witness has an odd value, so that the bug is about values and not about the state of the data. */
  private readonly isAboutValues: boolean;
  /** The inputs that a lost rule may have been about. */
  private readonly ruledNames: Set<string>;
  /** Whether the changed lines name no input of a witness, so that any input may pass through them. */
  private readonly isRuleShared: boolean;
  private readonly stated = new StatedValues();

  /** `witnesses` are the requests of the checks that detect the bug, and `ordinary` those that the app is known to accept. */
  constructor(
    private readonly erased: Erased,
    witnesses: Script[],
    ordinary: Script[],
    controls: Script[] = [],
  ) {
    this.unknownInputs = oddInputFinder([...witnesses, ...controls, ...ordinary]);
    this.oddInputs = oddInputFinder(ordinary);
    const lastSteps = witnesses.flatMap((script) => script.slice(-1));
    const ofWitnesses = witnesses
      .flat()
      .flatMap(this.oddInputs)
      .map(({ name }) => name);
    this.witnessFaults = new Set(lastSteps.map((step) => this.faultOf(step)));
    this.isAboutValues = lastSteps.flatMap(this.oddInputs).length > 0;
    this.ruledNames = new Set([ID_IN_PATH, ...erased.namesOnLines, ...ofWitnesses]);
    const given = witnesses.flat().flatMap(({ query, body = {} }) => leavesOf({ query, body }));
    this.isRuleShared = !given.some(([path]) => erased.namesOnLines.includes(nameAt(path)));
  }

  readonly isOdd = (step: Step): boolean => this.unknownInputs(step).length > 0;

  /** A batch's scripts without their unfair steps. For each script, `affected` holds the indexes of the steps whose replies the bug changes, and `statuses` the fixed code's. */
  fairParts(
    scripts: Script[],
    recorded: RecordedBatch,
    affected: number[][],
    statuses: number[][],
  ): Script[] {
    const { hasLostRule, hasLostMessage, unstated } = this.erased;
    /** The batch's accepted writes of an odd value. What the faulty code should make of such a row is unknown, too. */
    const oddWrites: Step[] = [];
    return scripts.map((script, at) => {
      const unfair: Step[] = [];
      for (const [index, step] of script.entries()) {
        const expect = recorded[at]?.[index]?.expect ?? {};
        const [isRefused, isAffected] = ['refused' in expect, !!affected[at]?.includes(index)];
        const odd = isRefused ? [] : this.unknownInputs(step);
        const isShown = isAffected && this.witnessFaults.has(this.faultOf(step));
        // A page may show a refusal with status 200, in words that went with the rule.
        const isErased = unstated.length > 0 || (hasLostMessage && 'page' in expect);
        const usesOddData = () => oddWrites.some((write) => mayUse(step, isRefused, write, script));
        const isRefusalStated = () =>
          INVALID.includes(statuses[at]?.[index] ?? 0) && this.isStated(step, true);
        const isUnknowable = () =>
          !isShown && (isRefused ? hasLostRule && !isRefusalStated() : odd.length > 0);
        // A fix that writes the lost rule anew may well refuse an odd input that the old rule let through.
        const isTolerated =
          hasLostRule && odd.some(({ name }) => this.isRuleShared || this.ruledNames.has(name));
        const isUnfair = isAffected
          ? isErased || usesOddData() || isUnknowable()
          : isTolerated && !this.isStated(step, false);
        if (isUnfair) unfair.push(step);
        else if (odd.length && !isShown && changesData(step)) oddWrites.push(step);
      }
      return unfair.reduce((left, { id }) => without(left, id), script);
    });
  }

  /** What the report must say for these batches to be fair. */
  statements(batches: { scripts: Script[]; recorded: RecordedBatch }[]): string[] {
    return this.stated.sentences(
      batches.flatMap(({ scripts, recorded }) =>
        scripts.flatMap((script, at) =>
          script.flatMap((step, index) =>
            this.oddInputs(step).map((input): [Step, ClassedInput, boolean] => [
              step,
              input,
              'refused' in (recorded[at]?.[index]?.expect ?? {}),
            ]),
          ),
        ),
      ),
    );
  }

  /** Whether the report will give the request's one odd value. If the bug is not about values, that value is not why it is refused. */
  private isStated(step: Step, isRefused: boolean): boolean {
    const [input, another] = this.oddInputs(step);
    if (!input || another) return false;
    const { names, namesOnLines } = this.erased;
    // A witness may have an odd value that is beside the point, and the report should not dwell on that input.
    const isRuled = this.isRuleShared ? this.ruledNames.has(input.name) : namesOnLines.includes(input.name);
    const isCause = names.includes(input.name) || (this.isAboutValues && (isRefused || isRuled));
    return isCause && this.stated.add(step, input, isRefused);
  }

  /**
   * The way in which a request is invalid, on whatever route. The input's name counts only if the removed code named it:
   * then it had a rule of its own.
   */
  private faultOf(step: Step): string {
    const faults = this.oddInputs(step).map(
      ({ name, kind }) =>
        `${kind.replace(/^listed | as text/g, '')} ${this.erased.names.includes(name) ? name : ''}`,
    );
    return String([...new Set(faults)].sort());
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
