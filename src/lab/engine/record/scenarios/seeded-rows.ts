// Sends the requests that are close to the bug to each row that the app starts with. Its authors put their edge cases there.
import {
  isWrite,
  withNeeds,
  lastOf,
  lastRoute,
  pointedAt,
  type Script,
  type Step,
} from '../../../source/index.ts';
import { DISTANCE, type Base } from './scope.ts';
import type { ScenarioTools } from './sweep.ts';
import { tagOf, withTaggedTexts } from './value-kinds.ts';
import { isAccepted, type Scenario } from './writer.ts';

const [MAX_DRAWS, MAX_READS] = [4, 3];
/** Reads come first and deletions last, since each stage changes the rows for the next. */
const METHODS = ['GET', 'PATCH', 'PUT', 'POST', 'DELETE'];

/** `others` end in writes that are farther from the bug, and that may change what the close routes show. */
export async function sendToSeededRows(
  bases: Base[],
  others: Script[],
  share: number,
  tools: ScenarioTools,
): Promise<void> {
  const { writer, values, random } = tools;
  const close = bases.filter(({ distance, isSecond }) => distance < DISTANCE.nearby && !isSecond);
  const faultyReads = close.filter(({ step }) => !isWrite(step)).slice(0, MAX_READS);
  const all = [...others, ...close.map(({ lead, step }) => withNeeds(lead.script, step))];
  const scripts = [...new Map(all.map((script) => [lastRoute(script), script])).values()]
    .filter((script) => values.onSeededRows(lastOf(script)).length)
    .sort((a, b) => METHODS.indexOf(lastOf(a).method) - METHODS.indexOf(lastOf(b).method));
  const end = writer.cost + share;
  for (const [at, script] of scripts.entries()) {
    const limit = writer.cost + (end - writer.cost) / (scripts.length - at);
    const step = lastOf(script);
    const rows = random.shuffled(values.onSeededRows(step));
    const scenario = await writer.open(
      withNeeds([...script.slice(0, -1), ...rows.slice(0, 1)], rows[0]).slice(0, -1),
    );
    // One update for all rows moves them into one group, one by one, so that a total or a share takes many values.
    const { body } = step.method === 'PATCH' ? tools.drawer.draw(step, []) : step;
    for (const row of rows) {
      if (!scenario || writer.cost >= limit) break;
      if ((await sendTo(scenario, { ...row, body }, tools)) && isWrite(step))
        await readAll(scenario, faultyReads.slice(0, 1));
    }
    if (scenario && isWrite(step)) await readAll(scenario, faultyReads.slice(1));
  }
}

/** A read shows most with no filter, if the app takes it so. */
async function readAll(scenario: Scenario, reads: Base[]): Promise<void> {
  for (const { lead, step } of reads) {
    const read = (await scenario.append(pointedAt(scenario.accepted, withNeeds(lead.script, step)))).at(
      -1,
    )?.step;
    if (read && !isWrite(read) && Object.keys(read.query).length)
      await scenario.send({ ...read, query: {} }, ({ status }) => status < 400);
  }
}

/** Returns whether the app has accepted the request, as it is or with drawn values. */
async function sendTo(scenario: Scenario, row: Step, { drawer }: ScenarioTools): Promise<boolean> {
  for (let draws = 0; draws < MAX_DRAWS; draws++) {
    const drawn = draws ? drawer.draw(row, scenario.sent) : row;
    const tagged = withTaggedTexts(drawn, tagOf(scenario.sent.length));
    const sent = await scenario.send(tagged, ({ status }) => status < 400 || (!draws && status !== 404));
    if (sent?.answer.status === 404 || isAccepted(sent) || !row.body) return isAccepted(sent);
  }
  return false;
}
