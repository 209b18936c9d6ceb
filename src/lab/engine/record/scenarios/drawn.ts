// Changes several inputs of one request at random. Many values come from the scenario itself, so that rows clash, touch and tie.
import {
  envelopeOf,
  Flow,
  Fresh,
  isIdName,
  isNow,
  leafText,
  leavesOf,
  nameAt,
  nounsOf,
  shiftedDay,
  valueAt,
  withValue,
  type Json,
  type Leaf,
  type Path,
  type Random,
  type Step,
  type Value,
} from '../../../source/index.ts';
import type { KnownValues } from './known-values.ts';
import { inputsOfRequest, listsAmong, withInputValues, type Input } from './request-inputs.ts';
import { pairsAmong, shiftedTime } from './spans.ts';
import { inFormOf, kindOfValue } from './value-kinds.ts';
import { isAccepted, type SentStep } from './writer.ts';

/** The chance that an input gets another value, that it is left out, and that a list gets one more item. */
const [CHANGE_CHANCE, DROP_CHANCE, LONGER_CHANCE] = [0.45, 0.05, 0.4];
/** So many inputs that the request lacks are added, on average. */
const ADDED_INPUTS = 1.5;
/** The chance that an update has only one or two fields. That finds what is kept up to date for some fields and not for others. */
const PARTIAL_CHANCE = 0.6;
/** The chance that a number which changes gets any value of its size. */
const ANY_NUMBER_CHANCE = 0.4;
const MAX_DRAWS = 8;
const MAX_RECENT_STEPS = 12;
const MAX_LEAVES_OF_REPLY = 60;

const lastWord = (name: string) => name.replace(/^.*(?:_|(?=[A-Z]))/, '').toLowerCase();

export class InputDrawer {
  constructor(
    private readonly values: KnownValues,
    private readonly random: Random,
    private readonly isOdd: (step: Step) => boolean,
  ) {}

  /**
   * `earlier` holds the steps of the scenario so far. No odd value is drawn, since a record cannot fairly say what the faulty
   * code makes of a row that has one.
   */
  draw(given: Step, earlier: SentStep[]): Step {
    for (let left = MAX_DRAWS; left > 0; left--) {
      const step = this.drawAny(given, earlier);
      if (!this.isOdd(step)) return step;
    }
    return given;
  }

  private drawAny(given: Step, earlier: SentStep[]): Step {
    const { random } = this;
    const accepted = earlier.filter((sent) => isAccepted(sent) && !sent.step.login);
    const other = ([path, leaf]: Input): Input => [path, this.valueFor(given, nameAt(path), leaf, accepted)];
    const step = this.withLongerList(given);
    const { given: own, present, missing } = inputsOfRequest(step, this.values.knowledge);

    const fields = [...present, ...missing].filter(([path]) => path[0] === 'body');
    if (step.method === 'PATCH' && fields.length > 1 && random.chance(PARTIAL_CHANCE)) {
      const envelope = envelopeOf(step.body);
      const some = random.shuffled(fields).slice(0, 1 + random.below(2));
      return withInputValues(
        { ...step, body: withValue({}, envelope ? [envelope] : [], {}) },
        some.map(other),
      );
    }
    const inputs = [
      ...own.map((input) => (random.chance(CHANGE_CHANCE) ? other(input) : input)),
      ...missing.filter(() => random.chance(Math.min(0.5, ADDED_INPUTS / missing.length))).map(other),
    ];
    const dropped = own.filter(([path]) => typeof path.at(-1) === 'string' && random.chance(DROP_CHANCE));
    return withInputValues(step, [
      ...inputs,
      ...inOrder([...own, ...missing], inputs),
      ...dropped.map(([path]): [Path, undefined] => [path, undefined]),
    ]);
  }

  private withLongerList(step: Step): Step {
    const path = this.random.pick(listsAmong(leavesOf(step.body, ['body'])));
    if (!path || !this.random.chance(LONGER_CHANCE)) return step;
    const items = valueAt(step.body as Json, path.slice(1)) as Value[];
    return withInputValues(step, [[path, [...items, ...items.slice(0, 1)]]]);
  }

  private valueFor(step: Step, name: string, leaf: Leaf, earlier: SentStep[]): Leaf {
    const { random } = this;
    const references = referencesFor(name, earlier);
    // A reference to a row of its own makes a unique text clash.
    if (leaf instanceof Fresh) return (random.chance(0.25) && random.pick(references)) || leaf;
    const known = this.values.of(step, name, leaf);
    if (leaf instanceof Flow || isIdName(name))
      return random.pickAmong(references, references, known) ?? leaf;
    if (typeof leaf === 'boolean') return random.chance(0.5);
    if (kindOfValue(leaf) === 'number' && random.chance(ANY_NUMBER_CHANCE))
      return this.anyNumber(leaf, known);
    const recent = recentValues(name, leaf, earlier.slice(-MAX_RECENT_STEPS));
    const near = this.neighbours(random.pick([leaf, ...recent]) ?? leaf);
    return random.pickAmong(known, known, recent, recent, references, near) ?? leaf;
  }

  private neighbours(leaf: Leaf): Leaf[] {
    const [kind, text] = [kindOfValue(leaf), leafText(leaf)];
    if (kind === 'time') return [-60, -30, -15, 15, 30, 60].flatMap((minutes) => shiftedTime(text, minutes));
    if (kind === 'day')
      return [-3, -2, -1, 1, 2, 3].map((days) => shiftedDay(text.slice(0, 10), days) + text.slice(10));
    if (kind === 'number')
      return [-1, 1].flatMap((by) => (Number(text) + by > 0 ? inFormOf(leaf, Number(text) + by) : []));
    return kind === 'text' && !(leaf instanceof Fresh)
      ? [this.random.pick([text.toLowerCase(), text.toUpperCase()]) ?? text]
      : [];
  }

  /** Known amounts are round, and a fault in rounding shows only with others. */
  private anyNumber(leaf: Leaf, known: Leaf[]): Leaf {
    const size = Math.ceil(Math.abs(Number(this.random.pick([leaf, ...known]))));
    // An amount with a fraction, such as a price, gets two decimals.
    const unit = [leaf, ...known].every((each) => Number.isInteger(Number(each))) ? 1 : 100;
    return inFormOf(leaf, (1 + this.random.below(2 * size * unit)) / unit)[0] ?? leaf;
  }
}

/** An end before its start would only be refused. */
const inOrder = (original: Input[], drawn: Input[]): Input[] =>
  pairsAmong(original).flatMap(({ early, late }): Input[] => {
    const [first, last] = drawn
      .flatMap(([path, leaf]) =>
        (path === early.path || path === late.path) && typeof leaf === 'string' ? leaf : [],
      )
      .sort();
    return first && last
      ? [
          [early.path, first],
          [late.path, last],
        ]
      : [];
  });

/** What the scenario has made and an input of this name may refer to: a discount's `code` for `discountCode` or `code`. */
function referencesFor(name: string, earlier: SentStep[]): Flow[] {
  const plain = name.toLowerCase().replace(/[_-]/g, '');
  return earlier
    .filter(({ step }) => step.method === 'POST')
    .flatMap(({ step, answer }) => {
      const noun = nounsOf(step).at(-1) ?? '';
      const unique = leavesOf(step.body).flatMap(([path, leaf]) =>
        leaf instanceof Fresh ? nameAt(path) : [],
      );
      const isMeant = (field: string) =>
        (plain.startsWith(noun) && plain.length > field.length && plain.endsWith(field.toLowerCase())) ||
        (unique.includes(field) && (lastWord(name) === lastWord(field) || plain === noun));
      return leavesOf(answer.json)
        .filter(([path, leaf]) => path.length <= 2 && leaf !== null && isMeant(nameAt(path)))
        .slice(0, 1)
        .map(([path]) => new Flow(step.id, path));
    });
}

/** The scenario's days and times under any name, and its other values under a name that ends in the same word. */
function recentValues(name: string, sample: Leaf, recent: SentStep[]): Leaf[] {
  const isOfTime = ['day', 'time'].includes(kindOfValue(sample));
  return recent
    .flatMap(({ step, answer }) => [
      ...leavesOf({ query: step.query, body: step.body ?? {} }),
      ...leavesOf(answer.json).slice(0, MAX_LEAVES_OF_REPLY),
    ])
    .filter(
      ([path, leaf]) => (isOfTime || lastWord(nameAt(path)) === lastWord(name)) && leaf !== 0 && leaf !== '',
    )
    .flatMap(([, leaf]) => (leaf instanceof Fresh || isNow(leaf) ? [] : inFormOf(sample, leaf)));
}
