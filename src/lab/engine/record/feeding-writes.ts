// Finds the writes that change what a faulty read shows. A report's route seldom has the name of what it adds up.
import { changesData, inputsOf, routeOf, type Answer, type Script, type Step } from '../../source/index.ts';
import { sampleByRoute, type Lead } from '../explore/lead.ts';

const MAX_WRITES = 40;

const lastOf = ({ script }: Lead) => script.at(-1) as Step;

/**
 * Returns those of the `leads` after which a read of one of the `routes` answers otherwise. `send` sends scripts in
 * order to one running app, and `share` is the part of the usual requests that a slow app gets.
 */
export async function findFeedingWrites(
  leads: Lead[],
  routes: Set<string>,
  share: number,
  send: (scripts: Script[]) => Promise<Answer[][]>,
): Promise<Script[]> {
  const accepted = leads.filter(({ status }) => status < 400);
  // The read with the fewest filters shows most.
  const reads = [...routes].flatMap((route) =>
    accepted
      .filter((lead) => routeOf(lastOf(lead)) === route && !lead.script.some(changesData))
      .sort((a, b) => inputsOf(lastOf(a)).length - inputsOf(lastOf(b)).length)
      .slice(0, 1)
      .map(({ script }) => script),
  );
  if (!reads.length) return [];
  const writes = sampleByRoute(
    accepted.filter((lead) => changesData(lastOf(lead)) && lastOf(lead).method !== 'DELETE'),
    MAX_WRITES * share,
  ).map(({ script }) => script);

  const shown = (answers: Answer[][]) => answers.map((each) => each.at(-1)?.text);
  const [first, second] = [shown(await send(reads)), shown(await send(reads))];
  const feeding: Script[] = [];
  let before = second;
  for (const write of writes) {
    const after = shown(await send([write, ...reads])).slice(1);
    // A reply that differs with no write before it says nothing.
    if (after.some((text, at) => first[at] === second[at] && text !== before[at])) feeding.push(write);
    before = after;
  }
  return feeding;
}
