// A report gives one example, and a solver cannot tell from it what right code does with other odd values of that input.
// So the report lists some, and the record may then demand them.
import { intendedRouteOf, type Step } from '../../source/index.ts';
import { MEANINGFUL_CLASS, type ClassedInput } from './input-classes.ts';

const [MAX_LINES, MAX_VALUES, MAX_VALUE_CHARS] = [8, 6, 30];

const anyOf = new Intl.ListFormat('en-GB', { type: 'disjunction' });

export class StatedValues {
  /** By the start of a sentence, the values that end it. */
  private readonly lines = new Map<string, Set<string>>();

  /** Whether the report will say what becomes of this input. It will if it has room, and the value is short and plain. */
  add(step: Step, input: ClassedInput, isRefused: boolean): boolean {
    const [start, value] = statementOf(step, input, isRefused) ?? [];
    if (!start || !value) return false;
    const values = this.lines.get(start) ?? new Set();
    if (values.has(value)) return true;
    if (values.size ? values.size >= MAX_VALUES : this.lines.size >= MAX_LINES) return false;
    this.lines.set(start, values.add(value));
    return true;
  }

  /** The sentences that these steps of the finished record rest on. */
  sentences(steps: [step: Step, input: ClassedInput, isRefused: boolean][]): string[] {
    const used = new Set(steps.map((each) => String(statementOf(...each))));
    return [...this.lines].flatMap(([start, values]) => {
      const kept = [...values].filter((value) => used.has(String([start, value])));
      return kept.length ? `${start} ${anyOf.format(kept.map((value) => `\`${value}\``))}.` : [];
    });
  }
}

function statementOf(
  step: Step,
  { name, kind, json }: ClassedInput,
  isRefused: boolean,
): [start: string, value: string] | undefined {
  if (!json || json.length > MAX_VALUE_CHARS || `${name}${json}`.includes('`')) return undefined;
  if (!isRefused && !MEANINGFUL_CLASS.test(kind)) return undefined;
  const input = `${kind.startsWith('listed') ? 'an item of ' : ''}\`${name}\``;
  const verb = isRefused ? 'should refuse' : 'should still accept';
  return [`\`${intendedRouteOf(step)}\` ${verb} ${input} as`, json];
}
