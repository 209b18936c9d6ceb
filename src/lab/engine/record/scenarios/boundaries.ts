// Finds where an input's limits lie by asking the app. A limit may be in another file, in a library or in the data.
import {
  Fresh,
  isIdName,
  leafText,
  nameAt,
  shiftedDay,
  valueAt,
  type Json,
  type Leaf,
  type Path,
  type Step,
  type Value,
} from '../../../source/index.ts';
import { numberedItems } from './common-values.ts';
import { withInputValues, type Input } from './request-inputs.ts';
import { pairsAmong, shiftedTime } from './spans.ts';
import { inFormOf, kindOfValue, tagOf } from './value-kinds.ts';

const [MAX_NUMBER, MAX_LENGTH, MAX_DAYS, MAX_MINUTES, MAX_ITEMS] = [2 ** 24, 2100, 1100, 14 * 1440, 130];
const QUARTERS_OF_DAY = 96;
const MAX_BOUNDARIES = 3;

/** The requests that differ from one request along one line, at whole numbers. */
export interface Scale {
  /** The place of the request itself, and the two ends. */
  start: number;
  ends: number[];
  /** Nothing where the line has no request. */
  at: (place: number) => Step | undefined;
  /** More requests for a place that lies at a boundary. */
  around?: (place: number) => Step[];
}

/** What a request did, as far as a limit can change it. Nothing if it is unknown. */
export type OutcomeOf = (step: Step) => Promise<string | undefined>;

/** The requests on both sides of each place where the outcome changes, from the start towards each end. */
export async function requestsAtBoundaries(scale: Scale, outcomeOf: OutcomeOf): Promise<Step[]> {
  const outcomeAt = async (place: number) => {
    const step = scale.at(place);
    return step && outcomeOf(step);
  };
  const ofStart = await outcomeAt(scale.start);
  const places: number[] = [];
  for (const end of ofStart ? scale.ends : []) {
    const ofEnd = await outcomeAt(end);
    let [near, ofNear] = [scale.start, ofStart];
    for (let found = 0; found < MAX_BOUNDARIES && ofEnd && ofNear && ofNear !== ofEnd; found++) {
      let [far, ofFar]: [number, string | undefined] = [end, ofEnd];
      // Limits tend to be close to ordinary values, so the steps begin small and double.
      for (let reach = 1; ofFar && Math.abs(far - near) > 1; reach *= 2) {
        const next = near + Math.sign(far - near) * Math.min(reach, Math.floor(Math.abs(far - near) / 2));
        const outcome = await outcomeAt(next);
        if (outcome === ofNear) near = next;
        else [far, ofFar] = [next, outcome];
      }
      // Where the app begins to crash or hang depends on the machine.
      if (ofFar) places.push(near, far);
      [near, ofNear] = [far, ofFar];
    }
  }
  return [...new Set(places)].flatMap((place) => [scale.at(place) ?? [], scale.around?.(place) ?? []].flat());
}

/** A time of day has no value outside its day. */
function scaleOfTimes(step: Step, inputs: { path: Path; leaf: string }[]): Scale {
  function at(quarters: number): Step | undefined {
    const changes = inputs.flatMap(({ path, leaf }) =>
      shiftedTime(leaf, 15 * quarters).map((time): Input => [path, time]),
    );
    return changes.length === inputs.length ? withInputValues(step, changes) : undefined;
  }
  const places = Array.from({ length: 2 * QUARTERS_OF_DAY }, (_, index) => index - QUARTERS_OF_DAY).filter(
    at,
  );
  return { start: 0, ends: [Math.min(...places), Math.max(...places)], at };
}

function scaleOfLength(withValue: (value: Leaf) => Step, sample: string | Fresh): Scale {
  const text = sample instanceof Fresh ? sample.text : sample;
  let made = 0;
  // A unique text gets a number of unknown length, so here letters make it unique. The end is kept, where a password has its digits.
  const ofLength = (length: number) =>
    (sample instanceof Fresh ? tagOf(made++) : '').slice(-length) +
    (sample instanceof Fresh ? fitted(text, length - 2) : fitted(text, length));
  return {
    start: text.length + (sample instanceof Fresh ? 2 : 0),
    ends: [MAX_LENGTH, 1],
    at: (length) => withValue(ofLength(length)),
    // Code may measure before or after it trims, and in bytes or in characters.
    around: (length) =>
      [`${ofLength(length)} `, ` ${ofLength(length)}`, `é${ofLength(length).slice(1)}`].map(withValue),
  };
}

const fitted = (text: string, length: number) =>
  length > 0 ? text.slice(-length).trimStart().padStart(length, 'a') : '';

/** The line along one input, alone in the list if its kind has one. */
export function scaleOfInput(step: Step, [path, sample]: Input): Scale[] {
  const withValue = (value: Value) => withInputValues(step, [[path, value]]);
  const [kind, text] = [kindOfValue(sample), leafText(sample)];
  if (kind === 'time') return [scaleOfTimes(step, [{ path, leaf: text }])];
  if (kind === 'text') return [scaleOfLength(withValue, sample as string | Fresh)];
  if (kind === 'number') {
    // The last id that exists is no limit, and a huge number has no neighbours.
    if (isIdName(nameAt(path)) || Math.abs(Number(text)) >= MAX_NUMBER) return [];
    const at = (number: number) => inFormOf(sample, number).map(withValue)[0];
    return [{ start: Math.round(Number(text)), ends: [MAX_NUMBER, -MAX_DAYS], at }];
  }
  if (kind !== 'day') return [];
  const [minute, rest] = [text.slice(0, 16), text.slice(16)];
  const instant = Date.parse(`${minute}Z`);
  if (text.length > 10 && !Number.isNaN(instant)) {
    const at = (minutes: number) =>
      withValue(new Date(instant + minutes * 60_000).toISOString().slice(0, 16) + rest);
    return [{ start: 0, ends: [MAX_MINUTES, -MAX_MINUTES], at }];
  }
  const at = (days: number) => withValue(shiftedDay(text.slice(0, 10), days) + text.slice(10));
  return [{ start: 0, ends: [MAX_DAYS, -MAX_DAYS], at }];
}

/** The lines that move a start and an end together. */
export const scalesOfSpans = (step: Step, inputs: Input[]): Scale[] =>
  pairsAmong(inputs)
    .filter(({ early }) => kindOfValue(early.leaf) === 'time')
    .map(({ early, late }) => scaleOfTimes(step, [early, late]));

/** The line along the length of a list that the step has. */
export function scaleOfList(step: Step, path: Path): Scale {
  const item = valueAt(step.body as Json, [...path.slice(1), 0]) as Value;
  const withItems = (items: Value[]) => withInputValues(step, [[path, items]]);
  return {
    start: 1,
    ends: [MAX_ITEMS],
    at: (length) => withItems(numberedItems(item, length)),
    // Code may count before or after it drops repeats.
    around: (length) => [withItems([...numberedItems(item, length), ...numberedItems(item, 1)])],
  };
}
