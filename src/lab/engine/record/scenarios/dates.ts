// Moves a whole scenario in time. A fault in time zones shows only when several inputs agree: the zone, the days that are
// asked for, and instants close to that zone's midnight.
import {
  EDGE_DAYS,
  EDGE_ZONES,
  inputsOf,
  isZoneName,
  mapInputs,
  nameAt,
  shiftedDay,
  startsWithDay,
  type Leaf,
  type Random,
  type Script,
} from '../../../source/index.ts';

const ZONES = [...EDGE_ZONES, 'Asia/Kathmandu', 'America/St_Johns', 'Australia/Adelaide', 'UTC'];
/** Beside the days on which clocks change, one in each half of the year. */
const DAYS = [...EDGE_DAYS, '2025-07-15', '2025-01-15'];
/** Close enough to midnight that an offset which is wrong by 15, 30 or 60 minutes moves the instant to another day. */
const MINUTES_FROM_MIDNIGHT = [-50, -20, -1, 0, 20, 50];
const [MINUTE_MS, DAY_MS] = [60_000, 86_400_000];

const isDated = (leaf: Leaf): leaf is string => typeof leaf === 'string' && startsWithDay(leaf);

export const hasZoneOrInstant = (script: Script): boolean =>
  script
    .flatMap(inputsOf)
    .some(([path, leaf]) => isZoneName(nameAt(path)) || (isDated(leaf) && leaf.endsWith('Z')));

/** When a day begins in a zone. On the day of a clock change it may be an hour off. */
function midnightIn(timeZone: string, day: string): number {
  const utc = Date.parse(day);
  const local = new Date(utc).toLocaleString('sv', { timeZone }).replace(' ', 'T');
  return utc - (Date.parse(`${local}Z`) - utc);
}

/** The script in another zone and on other days, with the same distances between its days. Nothing if it has no date. */
export function movedInTime(script: Script, random: Random): Script | undefined {
  const inputs = script.flatMap(inputsOf);
  const anchor = random.pick(inputs.map(([, leaf]) => leaf).filter(isDated))?.slice(0, 10);
  if (!anchor) return undefined;
  const days = Math.round((Date.parse(random.pick(DAYS) ?? anchor) - Date.parse(anchor)) / DAY_MS);
  const zone = inputs.some(([path]) => isZoneName(nameAt(path))) ? (random.pick(ZONES) ?? 'UTC') : 'UTC';
  return script.map((step) =>
    mapInputs(step, (leaf, path) => {
      if (typeof leaf === 'string' && isZoneName(nameAt(path))) return zone;
      if (!isDated(leaf)) return leaf;
      const day = shiftedDay(leaf.slice(0, 10), days);
      if (leaf.length === day.length) return day;
      const minutes = random.pick(MINUTES_FROM_MIDNIGHT) ?? 0;
      const instant = midnightIn(zone, shiftedDay(day, random.below(2))) + minutes * MINUTE_MS;
      return new Date(instant).toISOString().replace('.000', '');
    }),
  );
}
