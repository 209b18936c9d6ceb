// The property that repeated reads agree, whatever else is read between them.
import { mapItems, memberAccess, type Send } from '../../engine/index.ts';
import {
  isLeaf,
  isNow,
  isWrite,
  lastOf,
  leavesOf,
  nameAt,
  nextId,
  pointedAt,
  routeOf,
  valueAt,
  type Answer,
  type AppKnowledge,
  type Path,
  type Script,
  type Step,
} from '../../source/index.ts';
import type { Suspect } from './suspect.ts';

const MAX_READS_BETWEEN = 30;
/** The routes and the fields that are meant to change from one read to the next. */
const LIVE_ROUTE =
  /health|status|metric|random|shuffle|debug|ping|token|session|captcha|\b(now|time|logs?|audit|events|next)\b/i;
const LIVE_FIELD =
  /[a-z](At|Ms|Age)$|^age$|_(at|ms|age)$|[tT]ime|[dD]ate|[uU]rl|URL|[tT]oken|[cC]ursor|[vV]iew|[vV]isit|[sS]een|[aA]ccess|[dD]ownload|[cC]lick|[rR]emaining|[eE]xpire|^(now|ago|hits|nonce|duration|took|elapsed|progress|request|trace|cache)/;

/** Unlike `differences`, this counts long texts too: the check compares two live replies, and so pins no value. */
function firstDifference(a?: Answer, b?: Answer): Path | undefined {
  if (a?.status !== 200 || b?.status !== 200) return undefined;
  const [path] =
    [...leavesOf(a.json), ...leavesOf(b.json)].find(
      ([at, leaf]) =>
        valueAt(a.json, at) !== valueAt(b.json, at) && !LIVE_FIELD.test(nameAt(at)) && !isNow(leaf),
    ) ?? [];
  return path;
}

/** `script` creates some items, and ends with a read. */
export async function repeatSuspects(
  send: Send,
  script: Script,
  { examples, parameters }: AppKnowledge,
): Promise<Suspect[]> {
  const [setUp, read] = [script.slice(0, -1), lastOf(script)];
  if (LIVE_ROUTE.test(routeOf(read))) return [];
  const others = [...examples.values()]
    .flatMap((all) => all.slice(0, 2))
    .map((other) => pointedAt(setUp, other))
    .flatMap(([step, more]) =>
      step && !more && !isWrite(step) && !LIVE_ROUTE.test(routeOf(step)) ? [step] : [],
    );
  const varied = [...(parameters.get(routeOf(read)) ?? [])].flatMap(([name, values]) =>
    values
      .filter(isLeaf)
      .slice(0, 4)
      .map((value): Step => ({ ...read, query: { ...read.query, [name]: value } })),
  );
  const first = nextId(script);
  const between = [...varied.slice(0, MAX_READS_BETWEEN / 2), ...others].slice(0, MAX_READS_BETWEEN);
  // The read is repeated after each other read, since a later one may undo the effect of an earlier one.
  const steps = [read, ...between.flatMap((step) => [step, read])].map((step, at) => ({
    ...step,
    id: first + at,
  }));
  const [before, ...answers] = (await send([...script, ...steps])).slice(setUp.length);
  for (let at = 0; at < steps.length; at += 2) {
    const path = firstDifference(before, answers[at]);
    if (path)
      return [repeatedReadSuspect(setUp, [...steps.slice(Math.max(0, at - 1), at), steps[at] as Step], path)];
  }
  return [];
}

/** The last of `reads` is the repeated one. The check also sends it before the others. */
function repeatedReadSuspect(setUp: Script, reads: Script, path: Path): Suspect {
  const route = routeOf(lastOf(reads));
  // Chance may decide which item of a list differs, so all items are compared.
  const place = path.findIndex((key) => typeof key === 'number');
  const value = (body: string) =>
    place < 0
      ? `${body}${memberAccess(path, '?')}`
      : mapItems(
          body + memberAccess(path.slice(0, place), '?'),
          (item) => item + memberAccess(path.slice(place + 1), '?'),
        );
  return {
    kind: 'repeated_read',
    script: [...setUp, ...reads],
    errorSignature: `repeated_read ${route.replace(/\/:id$/, '')}`,
    ...{ title: `Two reads of ${route} disagree`, should: 'the same read gives the same answer' },
    symptom: 'With no write between them, two reads differ.',
    actions: 'The last request is also sent once before the other reads.',
    lines(writer) {
      const isRead = ({ id }: Step) => reads.some((each) => each.id === id);
      const got = value(`(await json(${writer.call(writer.last)}))`);
      return [
        ...writer.steps(writer.script.filter((step) => !isRead(step))),
        `const before = ${got};`,
        ...writer.steps(writer.script.filter(isRead).slice(0, -1)),
        'for (let count = 0; count < 10; count++)',
        `  ${writer.expect(got, 'toEqual(before)')}`,
      ];
    },
  };
}
