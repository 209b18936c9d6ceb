// The variants of one request. Most differ from it in a single input, so that an invalid variant has one fault.
import {
  allNear,
  Flow,
  Fresh,
  isIdSegment,
  isLeaf,
  isNow,
  leafText,
  leavesOf,
  nameAt,
  routeOf,
  unknownId,
  valueAt,
  valuesAtLimits,
  type AppKnowledge,
  type Json,
  type Leaf,
  type Random,
  type Script,
  type Step,
  type Value,
} from '../../../source/index.ts';
import { commonLists, commonValues, isOddAlike } from './common-values.ts';
import type { KnownValues } from './known-values.ts';
import { listsAmong, withInputValues, type Input } from './request-inputs.ts';
import { spanVariants } from './spans.ts';
import { distinctValues, inFormOf, kindOfValue } from './value-kinds.ts';

const FALSY = ['', 0, false, null];
const [MAX_TRIGGERS, MAX_SHOWN_VALUES] = [3, 8];

/** What a search may or may not find: a word after a hyphen, the start of one with an accent, and the start and the middle of any. */
const WORD_PARTS = [
  /(?<=\p{L}-)\p{L}{2,}/u,
  /(?<!\p{L})(?=\p{L}{0,2}[^\P{L}a-zA-Z])\p{L}{3}/u,
  /(?<!\p{L})\p{L}{3}(?=\p{L})/u,
  /(?<=\p{L})\p{L}{3}(?=\p{L})/u,
];

/** What the variants aim at. */
export interface Targets {
  /** The numbers in the changed code. */
  limits: number[];
  /** Values that set the bug off. They are tried in every input, since other routes and fields may share the faulty code. */
  triggers: { name: string; leaf: Leaf }[];
  /** The last steps of the witnesses. A bug may need several of their inputs together. */
  witnesses: Step[];
}

/** The values in the witnesses that no ordinary request has under their name. Those of later steps come first. */
export const triggeringValues = (witnesses: Script[], knowledge: AppKnowledge): Targets['triggers'] =>
  witnesses
    .flatMap((script) => script.toReversed())
    .filter(({ login }) => !login)
    .flatMap(({ query, body }) => leavesOf({ query, body: body ?? {} }))
    .map(([path, leaf]) => ({ name: nameAt(path), leaf }))
    .filter(({ name, leaf }) => !(leaf instanceof Flow || knowledge.valuesOf(name).includes(leaf)))
    .filter(({ leaf }) => !(leaf instanceof Fresh) || isOddAlike(leaf, leaf));

/** A witness's own value need not be an ordinary one, and the classes are those near an ordinary value. */
export function withOrdinaryValue([path, leaf]: Input, { triggers }: Targets, values: KnownValues): Input {
  const isSpaced = typeof leaf === 'string' && (!leaf || leaf !== leaf.trim());
  const isTrigger = triggers.some((each) => each.leaf === leaf) && isOddAlike(leaf, leaf);
  if (!isSpaced && !isTrigger) return [path, leaf];
  if (leaf instanceof Fresh) return [path, new Fresh(leaf.text.trim())];
  const known = values.knowledge
    .valuesOf(nameAt(path))
    .filter((each) => !isOddAlike(each, leaf) && /^\S(.*\S)?$/.test(leafText(each)));
  return [path, known.flatMap((each) => inFormOf(leaf, each))[0] ?? known[0] ?? leaf];
}

/** Ordinary values for an input: those seen under its name, and for a filter those that the route's own `reply` shows. */
export function ordinaryValues(
  [path, sample]: Input,
  reply: Json | undefined,
  values: KnownValues,
  random: Random,
): Leaf[] {
  const known = random.shuffled(values.candidates(nameAt(path), sample));
  if (sample instanceof Fresh) return known.slice(0, 1);
  if (path[0] !== 'query' || kindOfValue(sample) === 'number') return known;
  const shown = random.shuffled(leavesOf(reply).filter(([, leaf]) => !isNow(leaf)));
  const names = [...new Set(shown.map(([at]) => nameAt(at)))];
  // An input that takes one field's name, such as a sort order, probably takes the others too.
  const fields = names.includes(leafText(sample).replace(/^-/, ''))
    ? names.flatMap((name) => [name, `-${name}`])
    : [];
  // A search may look in several fields, so each gives one word.
  const ofFields = new Map(
    shown.flatMap(([at, leaf]) => inFormOf(sample, leaf).map((each) => [nameAt(at), each] as const)),
  );
  const words = [...ofFields.values()]
    .map((each) => leafText(each).split(' ').at(-1) ?? '')
    .slice(0, MAX_SHOWN_VALUES);
  const texts = shown.flatMap(([, leaf]) => inFormOf(sample, leaf)).map(leafText);
  const parts = WORD_PARTS.flatMap((part) => texts.flatMap((text) => part.exec(text)?.[0] ?? []).slice(0, 1));
  const others = fields.length ? fields : [...words, ...parts];
  return distinctValues([...known.slice(0, 3), ...others, ...known.slice(3)]);
}

/** The input's value, made odd in each way that a trigger is. */
export const oddLikeTriggers = ([path, sample]: Input, { triggers }: Targets): Leaf[] =>
  commonValues(nameAt(path), sample).filter((each) => triggers.some(({ leaf }) => isOddAlike(leaf, each)));

/** The classes of one input: first those that are like a trigger, then the triggers, its absence and the common ones. */
export function commonVariants(step: Step, [path, sample]: Input, targets: Targets): Step[] {
  const { triggers, limits } = targets;
  const common = commonValues(nameAt(path), sample);
  const atLimits = valuesAtLimits(sample, limits);
  const values = [
    ...oddLikeTriggers([path, sample], targets).slice(0, 2),
    ...distinctValues(triggers.flatMap(({ leaf }) => inFormOf(sample, leaf))).slice(0, MAX_TRIGGERS),
    ...(typeof path.at(-1) === 'string' ? [undefined] : []),
    // A guard that is mended for one falsy value often lets the others through.
    ...(path[0] === 'body' && triggers.some(({ name, leaf }) => name === nameAt(path) && !leaf) ? FALSY : []),
    ...common.slice(0, 8),
    ...atLimits.slice(0, 6),
    ...common.slice(8),
    ...(path[0] === 'body' ? [[sample]] : []),
    ...atLimits.slice(6),
  ];
  return withEach(step, path, values);
}

export const rareVariants = (
  step: Step,
  [path, sample]: Input,
  values: KnownValues,
  random: Random,
): Step[] =>
  withEach(step, path, random.shuffled(allNear(nameAt(path), sample, values.of(step, nameAt(path), sample))));

const withEach = (step: Step, path: Input[0], values: (Value | undefined)[]) =>
  distinctValues(values)
    .filter((each) => each !== null || path[0] === 'body')
    .map((each) => withInputValues(step, [[path, each]]));

/** Groups of variants that change more than one value: a list, a span of time, the path, the headers. */
export function otherVariants(
  step: Step,
  inputs: Input[],
  { triggers, limits, witnesses }: Targets,
  values: KnownValues,
  random: Random,
): Step[][] {
  const whole = withInputValues(step, inputs);
  const lists = listsAmong(inputs).map((path) => {
    const item = valueAt(whole.body as Json, [...path.slice(1), 0]) as Value;
    return withEach(
      step,
      path,
      commonLists(
        item,
        triggers.map(({ leaf }) => leaf),
      ),
    );
  });
  const spans = spanVariants(inputs, limits).map((all) =>
    all.map((changes) => withInputValues(step, changes)),
  );
  return [
    ...lists,
    ...spans,
    witnesses.flatMap((witness) => withInputsOf(witness, step, inputs)),
    pathVariants(step, random),
    headerVariants(step, values),
  ];
}

/** The request with the inputs that it shares with a witness, if there are several. */
function withInputsOf({ query, body }: Step, step: Step, inputs: Input[]): Step[] {
  const shared = leavesOf({ query, body: body ?? {} }).flatMap(([path, leaf]): Input[] => {
    const [own, sample = null] = inputs.find(([each]) => nameAt(each) === nameAt(path)) ?? [];
    return own && !(leaf instanceof Flow) ? inFormOf(sample, leaf).map((each) => [own, each]) : [];
  });
  return shared.length > 1 ? [withInputValues(step, shared)] : [];
}

function pathVariants(step: Step, random: Random): Step[] {
  const route = routeOf(step);
  return step.path.flatMap((id, at) => {
    if (!isIdSegment(id)) return [];
    const isLast = at === step.path.length - 1;
    const others = [
      unknownId(isLeaf(id) && !(id instanceof Flow) ? id : 1, random) ?? 'unknown',
      ...['abc', '0', '-1'],
      ...['0', ' '].map((prefix) =>
        id instanceof Flow ? new Flow(id.step, id.path, prefix) : prefix + leafText(id),
      ),
    ];
    return [
      ...others.map((other) => ({ ...step, route, path: step.path.with(at, other) })),
      ...(isLast ? ['abc', '.5', '/'] : []).map((tail) => ({ ...step, tail })),
    ];
  });
}

function headerVariants(step: Step, { knowledge }: KnownValues): Step[] {
  return Object.entries(step.headers).flatMap(([name, leaf]) => {
    const rest = Object.fromEntries(Object.entries(step.headers).filter(([other]) => other !== name));
    const others =
      leaf instanceof Flow
        ? [`${leaf.prefix}unknown`, leaf.prefix.trim(), new Flow(leaf.step, leaf.path, `x${leaf.prefix}`)]
        : [...knowledge.valuesOf(name).filter((each) => typeof each === 'string'), `${leafText(leaf)}x`, ''];
    return [rest, ...others.map((other) => ({ ...rest, [name]: other }))].map((headers) => ({
      ...step,
      headers,
    }));
  });
}
