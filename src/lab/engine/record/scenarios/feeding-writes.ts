// Finds the writes that change what a faulty read shows. A report's route seldom has the name of what it adds up.
import { changesData, inputsOf, lastOf, lastRoute, type Script } from '../../../source/index.ts';
import { sampleByRoute, type Lead } from '../../explore/lead.ts';
import { sendInOrder, type Send } from '../../explore/replayer.ts';

const MAX_WRITES = 40;

/**
 * Returns those of the `leads` after which a read of one of the `routes` answers otherwise. `send` sends
 * to one running app, and `share` is the part of the usual requests that a slow app gets.
 */
export async function findFeedingWrites(
  leads: Lead[],
  routes: Set<string>,
  share: number,
  send: Send,
): Promise<Script[]> {
  const accepted = leads.filter(({ status }) => status < 400);
  // The read with the fewest filters shows most.
  const reads = [...routes].flatMap((route) =>
    accepted
      .filter((lead) => lastRoute(lead.script) === route && !lead.script.some(changesData))
      .sort((a, b) => inputsOf(lastOf(a.script)).length - inputsOf(lastOf(b.script)).length)
      .slice(0, 1)
      .map(({ script }) => script),
  );
  if (!reads.length) return [];
  const writes = sampleByRoute(
    accepted.filter((lead) => changesData(lastOf(lead.script)) && lastOf(lead.script).method !== 'DELETE'),
    MAX_WRITES * share,
  ).map(({ script }) => script);

  const shown = async () => (await sendInOrder(send, reads)).map((answers) => answers.at(-1)?.text);
  const [first, second] = [await shown(), await shown()];
  const feeding: Script[] = [];
  let before = second;
  for (const write of writes) {
    await send(write);
    const after = await shown();
    // A reply that differs with no write before it says nothing.
    if (after.some((text, at) => first[at] === second[at] && text !== before[at])) feeding.push(write);
    before = after;
  }
  return feeding;
}
