// Works out what the requests that show a bug have in common, in words that a user would choose.
import {
  Flow,
  Fresh,
  inputsOf,
  isZoneName,
  nameAt,
  routeOf,
  type Leaf,
  type Script,
} from '../../../source/index.ts';

export interface Trigger {
  /** The input's name. */
  name: string;
  /** Follows the name: "is negative". */
  trait: string;
  /** The input is a list, and the trait is that of one of its items. */
  isOfItem?: boolean;
}

interface Trait {
  words: string;
  /** How much less ordinary it makes a request. */
  oddness: number;
  has: (leaf: null | boolean | number | string, name: string) => boolean;
}

const isNumeric = (leaf: unknown) => /^-?\d+(\.\d+)?$/.test(String(leaf));
const ofNumber = (test: (value: number) => boolean) => (leaf: unknown) =>
  isNumeric(leaf) && test(Number(leaf));
const ofText =
  (pattern: RegExp) =>
  (leaf: unknown, name: string): boolean =>
    typeof leaf === 'string' &&
    !isZoneName(name) &&
    !isNumeric(leaf) &&
    !/^\d{4}-\d\d-\d\d/.test(leaf) &&
    pattern.test(leaf);

/** The most specific come first. */
const TRAITS: Trait[] = [
  { words: 'is null', oddness: 3, has: (leaf) => leaf === null },
  { words: 'is empty', oddness: 2, has: (leaf) => leaf === '' },
  { words: 'is empty or only spaces', oddness: 1, has: ofText(/^\s*$/) },
  { words: 'is 0', oddness: 1, has: ofNumber((value) => value === 0) },
  { words: 'is negative', oddness: 2, has: ofNumber((value) => value < 0) },
  { words: 'is 0 or negative', oddness: 0, has: ofNumber((value) => value <= 0) },
  { words: 'is not a whole number', oddness: 3, has: ofNumber((value) => !Number.isInteger(value)) },
  { words: 'is false', oddness: 0, has: (leaf) => String(leaf) === 'false' },
  { words: 'is a zone other than UTC', oddness: 0, has: (leaf, name) => isZoneName(name) && leaf !== 'UTC' },
  { words: 'begins or ends with a space', oddness: 1, has: ofText(/^\s|\s$/) },
  { words: 'has several spaces in a row', oddness: 1, has: ofText(/\s\s/) },
  { words: 'has accents or other letters outside ASCII', oddness: 1, has: ofText(/\P{ASCII}/u) },
  { words: 'has a comma', oddness: 1, has: ofText(/,/) },
  { words: 'has punctuation', oddness: 2, has: ofText(/[!-,/:-?[-^`{-~\n]|^[-.@_]|[-.@_]$/) },
  { words: 'is very long', oddness: 2, has: ofText(/^.{45}/s) },
  { words: 'has capital letters', oddness: 0, has: ofText(/\p{Lu}/u) },
  { words: 'has several words', oddness: 0, has: ofText(/\S\s+\S/) },
];
/** The words by which docs speak of what a trait's bug breaks, whatever the shape. */
export const topicsOf = ({ trait }: Trigger): string[] =>
  trait.includes('accents')
    ? ['accent', 'diacritic']
    : trait.includes('capital')
      ? ['letter case', 'insensitive']
      : [];
const [GIVEN, LEFT_OUT] = ['is given', 'is left out'];

/** The query and body inputs of a script's own steps, without those that come from replies. */
export const givenInputs = (script: Script): { route: string; name: string; leaf: Leaf; isItem: boolean }[] =>
  script
    .filter(({ login }) => !login)
    .flatMap((step) =>
      inputsOf(step)
        .filter(([[place], leaf]) => (place === 'query' || place === 'body') && !(leaf instanceof Flow))
        .map(([path, leaf]) => ({
          route: routeOf(step),
          name: nameAt(path),
          isItem: typeof path.at(-1) === 'number',
          leaf: leaf instanceof Fresh ? leaf.text : leaf,
        })),
    );

const traitsOf = (leaf: Leaf, name: string) => TRAITS.filter(({ has }) => has(leaf as string, name));

/** Lower for a script that a user is more likely to send. */
export const oddness = (script: Script): number =>
  givenInputs(script)
    .flatMap(({ name, leaf }) => traitsOf(leaf, name))
    .reduce((sum, trait) => sum + trait.oddness, 0);

/** The traits of one input in a script. Undefined if the script does not use the input's route. */
function traitsIn(script: Script, { route, name }: { route: string; name: string }): string[] | undefined {
  if (!script.some((step) => routeOf(step) === route)) return undefined;
  const given = givenInputs(script).filter((each) => each.route === route && each.name === name);
  const traits = given.flatMap(({ leaf }) => traitsOf(leaf, name).map(({ words }) => words));
  return given.length ? [...traits, GIVEN] : [LEFT_OUT];
}

/**
 * Finds the trait of one input that every affected script has, and that most often is missing where the bug does not
 * show. There is none on a tie between inputs, since then the examples do not show which one matters. That an
 * input is given or left out changes which data a reply has, whatever the bug, so it counts only if `nearbyCode` names it.
 * It is judged by the `accepted` among the unaffected scripts, since a refusal for a missing input says nothing of the bug.
 */
export function findTrigger(
  affected: Script[],
  unaffected: Script[],
  nearbyCode: string,
  accepted = unaffected,
): Trigger | undefined {
  const inputs = new Map(
    [...affected, ...unaffected].flatMap(givenInputs).map((each) => [`${each.route} ${each.name}`, each]),
  );
  const deciding = (traits: string[], others: Script[]) =>
    [...inputs.values()]
      .flatMap((input) => {
        const trait = traits.find((each) =>
          affected.every((script) => traitsIn(script, input)?.includes(each)),
        );
        // That a value lacks a trait says something only where a value was given.
        const lacking = others
          .map((script) => traitsIn(script, input))
          .filter(
            (other) => other && trait && !other.includes(trait) && (trait === GIVEN || other.includes(GIVEN)),
          );
        return trait && lacking.length
          ? [
              {
                trigger: {
                  name: input.name,
                  trait,
                  isOfItem: input.isItem && trait !== GIVEN && trait !== LEFT_OUT,
                },
                count: lacking.length,
              },
            ]
          : [];
      })
      .sort((a, b) => b.count - a.count);
  const ofValues = deciding(
    TRAITS.map(({ words }) => words),
    unaffected,
  );
  const shared = ofValues.length ? undefined : oddTraitOfAnyInput(affected, unaffected);
  const [best, next] = ofValues.length
    ? ofValues
    : deciding([LEFT_OUT, GIVEN], accepted).filter(({ trigger }) =>
        nearbyCode.split(/[^\w$-]+/).includes(trigger.name),
      );
  return shared ?? (best?.count === next?.count ? undefined : best?.trigger);
}

/** Code that several inputs share fails for each of them. The trigger then has the name that the first script uses. */
function oddTraitOfAnyInput(affected: Script[], unaffected: Script[]): Trigger | undefined {
  for (const { words, has } of TRAITS.filter((trait) => trait.oddness > 0)) {
    const inputWith = (script: Script) =>
      givenInputs(script).find(({ name, leaf }) => has(leaf as string, name));
    const first = affected[0] && inputWith(affected[0]);
    if (first && affected.every(inputWith) && !unaffected.every(inputWith))
      return { name: first.name, trait: words, isOfItem: first.isItem };
  }
  return undefined;
}
