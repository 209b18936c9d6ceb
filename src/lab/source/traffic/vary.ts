// Makes new scripts by mutating known ones.
import { commonEdges, near, ofLengths, unknownId } from './edges.ts';
import { pointedAt, renewed } from './join.ts';
import type { AppKnowledge } from './knowledge.ts';
import type { Random } from './random.ts';
import {
  changesData,
  envelopeOf,
  Flow,
  Fresh,
  inputsOf,
  isIdSegment,
  isLeaf,
  isRecord,
  isWrite,
  leavesOf,
  mapInputs,
  nameAt,
  nextId,
  routeOf,
  withValue,
  type Leaf,
  type Script,
  type Step,
  type Value,
} from './script.ts';
import type { Words } from './words.ts';

const MAX_STEPS = 40;
const READS_PER_SCRIPT = 8;
const RANDOM_VALUES_PER_INPUT = 3;

export class InputMutator {
  /** `words` come from the code under test. */
  constructor(
    private readonly knowledge: AppKnowledge,
    private readonly words: Words,
    private readonly random: Random,
  ) {}

  /** A script with a few changes, most of them to the `focus` steps, and with reads of what it wrote. */
  vary(given: Script, focus: number[] = []): Script {
    const { random } = this;
    let script = given.some(changesData) ? given : this.withWrite(given);
    for (let left = 1 + random.below(3); left > 0; left--) {
      const target = random.pickAmong(
        script.filter(({ id }) => focus.includes(id)),
        script.filter(({ login }) => !login).slice(-4),
      );
      if (!target) break;
      const draw = random.below(20);
      if (draw < 4 && isWrite(target)) script = this.repeated(script, target, draw === 0);
      else if (draw < 8) script = this.withWrite(script);
      else script = script.map((step) => (step === target ? this.changed(step, script) : step));
    }
    return this.withReads(script, focus).slice(0, MAX_STEPS);
  }

  /**
   * Returns variants that each change or omit one input of the `focus` steps. Only inputs with these names are changed.
   */
  aimedAt(script: Script, focus: number[], names: string[], lengths: number[] = []): Script[] {
    return script
      .filter(({ id }) => focus.includes(id))
      .flatMap((step) =>
        inputsOf(step).flatMap(([path, leaf]) => {
          if (!['body', 'query'].includes(String(path[0])) || !names.includes(nameAt(path))) return [];
          const drawn = Array.from({ length: RANDOM_VALUES_PER_INPUT }, () => this.near(nameAt(path), leaf));
          const changed = [...commonEdges(leaf), ...ofLengths(leaf, lengths), ...drawn].map((value) =>
            mapInputs(step, (old, at) => (String(at) === String(path) ? value : old)),
          );
          const withoutInput =
            path[0] === 'body' ? [{ ...step, body: withValue(step.body, path.slice(1), undefined) }] : [];
          return [...changed, ...withoutInput].map((other) => script.with(script.indexOf(step), other));
        }),
      );
  }

  /** The unchanged script, followed by many variants of its last read. */
  reread(script: Script): Script {
    return this.withReads(script, [], 2 * READS_PER_SCRIPT);
  }

  /** The step with one input changed, added or left out. */
  changed(step: Step, script: Script): Step {
    const { knowledge, random } = this;
    const inBody = isRecord(step.body) && random.chance(0.9);
    const envelope = inBody ? envelopeOf(step.body) : undefined;
    const outer: Record<string, Value> = inBody && isRecord(step.body) ? step.body : step.query;
    const present = envelope === undefined ? outer : (outer[envelope] as Record<string, Value>);
    const known =
      (inBody ? knowledge.fields : knowledge.parameters).get(routeOf(step)) ?? new Map<string, Value[]>();
    const acceptedValues = envelope === undefined ? known : fieldsIn(known.get(envelope) ?? []);
    const plain = Object.keys(present).filter((name) => !(present[name] instanceof Flow));
    const local = [...acceptedValues.keys()].filter((name) => this.words.names.includes(name));
    const name = random.pickAmong(plain, [...acceptedValues.keys()], local);

    const idAt = step.path.findLastIndex(isIdSegment);
    const otherId = idAt < 0 ? undefined : unknownId(step.path[idAt] ?? null, random);
    if (otherId && random.chance(name === undefined ? 0.7 : 0.2))
      return { ...step, path: step.path.with(idAt, otherId) };
    const last = step.path.at(-1);
    if (
      typeof last === 'string' &&
      !knowledge.fixedSegments.has(last) &&
      step.path.slice(0, -1).some(isIdSegment) &&
      random.chance(0.3)
    )
      return { ...step, path: step.path.with(-1, this.near('', last)) };
    const [header, text] = random.pick(Object.entries(step.headers)) ?? [];
    if (header && header !== 'authorization' && typeof text === 'string' && random.chance(0.3)) {
      const value = this.near(header, text);
      const sendable = typeof value === 'string' ? value.replace(/[^ -~]/g, '').trim() : value;
      return { ...step, headers: { ...step.headers, [header]: sendable } };
    }
    if (name === undefined || present[name] instanceof Flow) return step;

    const { [name]: current, ...rest } = present;
    const value =
      current !== undefined && random.chance(0.12)
        ? undefined
        : this.valueFor(name, current, acceptedValues.get(name) ?? [], script);
    const next = value === undefined ? rest : { ...present, [name]: value };
    if (inBody) return { ...step, body: envelope === undefined ? next : { [envelope]: next } };
    const query = Object.entries(next).flatMap(([key, each]) =>
      isLeaf(each) && each !== null ? [[key, each] as const] : [],
    );
    return { ...step, query: Object.fromEntries(query) };
  }

  near(name: string, leaf: Leaf): Leaf {
    return near(name, leaf, this.knowledge.valuesOf(name), this.words, this.random);
  }

  private valueFor(name: string, current: Value | undefined, accepted: Value[], script: Script): Value {
    const { knowledge, random, words } = this;
    const known = [...accepted, ...knowledge.valuesOf(name)];
    const sample = current ?? random.pick(known);
    // Values that the script itself wrote are the likeliest to match a search or a filter, or to cause a tie.
    const written = script
      .flatMap(({ body, login }) => leavesOf(body).filter(([, leaf]) => !login || leaf instanceof Fresh))
      .flatMap(([, leaf]) => (isLeaf(sample) && isSameKind(sample, leaf) ? [leaf] : []))
      .map((leaf) =>
        typeof sample === 'string' && typeof leaf === 'string' && isDay(sample) ? leaf.slice(0, 10) : leaf,
      );
    const guesses =
      known.length < 3 ? [...words.strings.slice(0, 40), ...knowledge.values.keys(), '1', '2'] : [];
    const value =
      random.pickAmong<Value>(
        current === undefined ? [] : [current, current],
        accepted,
        known,
        written,
        written,
        guesses,
      ) ?? '1';
    if (random.chance(0.04)) return random.pick<Value>([null, '', 0, false, []]) ?? null;
    // An input that accepts one field's name, such as a sort order, probably accepts the other fields' names too.
    const namesFields = accepted.some((each) => typeof each === 'string' && knowledge.values.has(each));
    if (namesFields && typeof value === 'string' && random.chance(0.5))
      return value.replace(/[a-z]\w*/i, random.pick(knowledge.shown) ?? '$&');
    if (value !== current && random.chance(0.5)) return value;
    if (isLeaf(value)) return this.near(name, value);
    if (!Array.isArray(value)) {
      const key = random.pickAmong(
        Object.keys(value),
        accepted.flatMap((each) => (isRecord(each) ? Object.keys(each) : [])),
      );
      return key === undefined ? value : { ...value, [key]: this.valueFor(key, value[key], [], script) };
    }
    const item = random.pick(value) ?? null;
    const other = isLeaf(item) ? this.near(name, item) : item;
    return (
      random.pick([[...value, item], [...value, other], [other, ...value], [other], value.toReversed()]) ??
      value
    );
  }

  /** Repeats a write, in sequence or concurrently. */
  private repeated(script: Script, write: Step, together: boolean): Script {
    const first = nextId(script);
    const copies: Script = [];
    for (let left = together ? 2 : 1 + this.random.below(3); left > 0; left--) {
      const copy = this.random.chance(0.3)
        ? write
        : renewed(this.changed(write, script), [...script, ...copies]);
      copies.push({ ...copy, id: first + copies.length, together: together || undefined });
    }
    return script.toSpliced(script.indexOf(write) + 1, 0, ...copies);
  }

  /** Adds another kind of write to the same data, and then repeats the last read. This reveals a stale cache. */
  private withWrite(script: Script): Script {
    const last = script.at(-1);
    const write = this.borrowed(script, true);
    const longer = write
      ? [
          ...script,
          ...write.slice(0, -1),
          ...write.slice(-1).map((step) => (this.random.chance(0.5) ? this.changed(step, script) : step)),
        ]
      : script;
    return last && write && !isWrite(last) ? [...longer, { ...last, id: nextId(longer) }] : longer;
  }

  /** Appends reads. They are cheap, so each set of data gets many. */
  private withReads(given: Script, focus: number[], count = READS_PER_SCRIPT): Script {
    const { random } = this;
    let script = given;
    const reads = given.filter((step) => !isWrite(step) && !step.login);
    for (let left = count; left > 0; left--) {
      const own = random.pickAmong(
        reads.filter(({ id }) => focus.includes(id)),
        reads.slice(-1),
      );
      const steps =
        own && random.chance(0.8) ? [{ ...own, id: nextId(script) }] : this.borrowed(script, false);
      const read = steps?.at(-1);
      if (!steps || !read) continue;
      const once = own || random.chance(0.4) ? this.changed(read, script) : read;
      script = [...script, ...steps.slice(0, -1), random.chance(0.4) ? this.changed(once, script) : once];
    }
    return script;
  }

  /**
   * Takes a request from another script and points it at this script's data. A write also brings the steps that it
   * needs and this script lacks.
   */
  private borrowed(script: Script, write: boolean): Script | undefined {
    const { knowledge, random } = this;
    const routes = [...knowledge.examples.keys()].filter((route) => route.startsWith('GET ') !== write);
    const own = script.filter(({ login }) => !login).map((step) => routeOf(step).split(' ')[1] ?? '');
    const related = routes.filter((route) => own.some((path) => route.includes(path.replace(/\/:id.*/, ''))));
    const example = random.pick(
      knowledge.examples.get(random.pickAmong(routes, related, related) ?? '') ?? [],
    );
    if (!example) return undefined;

    const kept = pointedAt(script, example, (steps) => random.pick(steps));
    return write || kept.length === 1 ? kept : undefined;
  }
}

const isDay = (text: string) => /^\d{4}-\d\d-\d\d$/.test(text);

const kindOf = (leaf: Leaf) =>
  typeof leaf === 'string' && /^\d{4}-\d\d-\d\d/.test(leaf)
    ? 'day'
    : typeof leaf === 'string' && /^\d+$/.test(leaf)
      ? 'number'
      : typeof leaf;

const isSameKind = (a: Leaf, b: Leaf) =>
  typeof a !== 'object' && kindOf(a) === kindOf(b instanceof Fresh ? b.text : b);

/** The values of each field of some records. */
function fieldsIn(records: Value[]): Map<string, Value[]> {
  const fields = new Map<string, Value[]>();
  for (const [name, value] of records.flatMap((each) => Object.entries<Value>(isRecord(each) ? each : {})))
    fields.set(name, [...(fields.get(name) ?? []), value]);
  return fields;
}
