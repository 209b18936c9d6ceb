// Fills a list past the limits in the changed code, and pages through it. A cap on a page's size shows on no shorter list.
import { isWrite, withNeeds, lastOf, leavesOf, routeOf, type Answer } from '../../../source/index.ts';
import { inputsOfRequest, withInputValues, type Input } from './request-inputs.ts';
import { DISTANCE, type Base, type RecordScope } from './scope.ts';
import type { SequenceWriter } from './sequences.ts';
import type { ScenarioTools } from './sweep.ts';
import { inFormOf, kindOfValue } from './value-kinds.ts';
import { isAccepted } from './writer.ts';

/** Past a usual first page, and past the largest cap that is worth the requests. */
const [MIN_ROWS, MAX_ROWS] = [24, 110];
const MAX_READS = 70;
/** A size of page that leaves the last page short, and the later pages that are read with each size. */
const [ODD_SIZE, PAGES] = [7, [2, 3]];

/** Does nothing unless a list is close to the bug, a known write adds to it, and `share` has room for the rows. */
export async function pageThroughLongList(
  { bases, feeding }: RecordScope,
  share: number,
  sequences: SequenceWriter,
  tools: ScenarioTools,
): Promise<void> {
  const { writer, values, targets } = tools;
  const adderOf = ({ step, distance }: Base) =>
    values.knowledge.examples
      .get(routeOf({ ...step, method: 'POST' }))
      ?.toSorted((a, b) => b.length - a.length)[0] ??
    (distance <= DISTANCE.witness ? feeding.find((script) => lastOf(script).method === 'POST') : undefined);
  const list = bases.find((base) => !isWrite(base.step) && base.distance < DISTANCE.nearby && adderOf(base));
  const adder = list && adderOf(list);
  if (!list || !adder || share < MIN_ROWS) return;
  const limits = targets.limits.filter((limit) => limit < Math.min(MAX_ROWS, share));
  const rows = Math.max(MIN_ROWS, ...limits.map((limit) => limit + 3));

  // The list may be that of one user or of one parent, so it is filled in the scenario that reads it.
  const scenario = await writer.open(withNeeds(list.lead.script, list.step));
  if (!scenario) return;
  await sequences.repeat(scenario, adder, rows);

  const { present, missing } = inputsOfRequest(list.step, values.knowledge);
  const numbers = [...present, ...missing].filter(
    ([path, leaf]) => kindOfValue(leaf) === 'number' && !/id$/i.test(String(path)),
  );
  const isBare = isAccepted(await scenario.send({ ...list.step, query: {} }));
  const read = isBare ? { ...list.step, query: {} } : list.step;
  const sizes = [...limits.flatMap((limit) => [limit + 1, limit, 2 * limit, limit - 1]), ODD_SIZE, rows];
  const at = ([path, leaf]: Input, number: number) =>
    inFormOf(leaf, number).map((value): Input => [path, value]);
  const reads = sizes.flatMap((size) =>
    numbers.flatMap((input) => [
      at(input, size),
      ...numbers
        .filter((other) => other !== input)
        .flatMap((other) => PAGES.map((page) => [...at(input, size), ...at(other, page)])),
    ]),
  );
  // Most pairs of numbers match no row, so an empty list is kept only once.
  const empty = new Set<string>();
  const isTelling = ({ json, text }: Answer) =>
    leavesOf(json).some(([path]) => path.includes(0)) || empty.size < empty.add(text).size;
  const end = writer.cost + MAX_READS;
  for (const changes of reads)
    if (writer.cost < end) await scenario.send(withInputValues(read, changes), isTelling);
}
