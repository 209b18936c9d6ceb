// Updates a row to the values of its siblings. A rule between rows, such as a unique name or no overlap, is easily lost on updates.
import {
  Flow,
  isRecord,
  lastOf,
  leavesOf,
  subjectsOf,
  type Leaf,
  type Path,
  type Script,
} from '../../../source/index.ts';
import { withInputValues } from './request-inputs.ts';
import type { ScenarioTools } from './sweep.ts';
import { tagOf, withTaggedTexts } from './value-kinds.ts';
import { isAccepted } from './writer.ts';

const [SIBLINGS, MAX_DRAWS] = [2, 30];

/** Does nothing unless the script ends in an update of a row that it has made. */
export async function updateLikeSiblings(script: Script, { writer, drawer }: ScenarioTools): Promise<void> {
  const update = lastOf(script);
  const creation = script.find(
    ({ id }) => id === subjectsOf({ ...update, body: undefined, query: {} }).at(-1),
  );
  if (!['PATCH', 'PUT'].includes(update.method) || !isRecord(update.body) || creation?.method !== 'POST')
    return;
  const scenario = await writer.open(script.slice(0, -1));
  const parents = leavesOf(creation.body, ['body']).filter(([, leaf]) => leaf instanceof Flow);
  for (let [made, draws] = [0, 0]; scenario && made < SIBLINGS && draws < MAX_DRAWS; draws++) {
    const drawn = withInputValues(drawer.draw(creation, scenario.sent), parents);
    const sibling = await scenario.send(withTaggedTexts(drawn, tagOf(draws)), ({ status }) => status < 400);
    if (!isAccepted(sibling)) continue;
    made++;
    const theirs: [Path, Leaf][] = leavesOf(sibling.step.body, ['body']).filter(
      ([path]) => !path.some((key) => typeof key === 'number'),
    );
    // One field alone may stretch the row over its sibling, and all together put it in its place.
    for (const changes of [...theirs.map((each) => [each]), theirs]) {
      await scenario.send(
        withInputValues(update.method === 'PUT' ? update : { ...update, body: {} }, changes),
      );
      await scenario.send({ ...update, body: creation.body });
    }
  }
}
