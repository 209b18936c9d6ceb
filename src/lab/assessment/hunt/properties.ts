// Looks for breaches of the properties that most apps should have.
import { inputsOf, isWrite, lastOf, pointedAt, type AppKnowledge, type Script } from '../../source/index.ts';
import { withInput } from './attacks.ts';
import type { FuzzTarget } from './fuzz-target.ts';
import { pageSuspects } from './pages.ts';
import { repeatSuspects } from './repeats.ts';
import type { Resource } from './resources.ts';
import { withAgain, type Suspect } from './suspect.ts';

/** Names for enough items to fill three pages and part of a fourth, with ties and out of order. */
const NAMES = ['mike', 'alpha', 'zulu', 'alpha', 'alpha', 'kilo'];

/** Returns a script that creates several items of a resource. `text` names a field that accepts any text. */
export function createSeveral({ create }: Resource, text?: string): Script {
  const post = lastOf(create);
  return NAMES.reduce(
    (script, name) => withAgain(script, text ? withInput(post, ['body', text], name) : post),
    create,
  );
}

/**
 * `filled` has a script for each resource that creates its items. Each read is tried after the script of the resource
 * nearest to its route.
 */
export async function readSuspects(
  target: FuzzTarget,
  knowledge: AppKnowledge,
  filled: [Resource, Script][],
): Promise<Suspect[]> {
  const suspects: Suspect[] = [];
  for (const [route, all] of knowledge.examples) {
    const [example = []] = all.toSorted((a, b) => inputsOf(lastOf(a)).length - inputsOf(lastOf(b)).length);
    if (!example.length || isWrite(lastOf(example))) continue;
    const own = filled
      .filter(([{ name }]) => route.startsWith(`GET ${name}`))
      .sort(([a], [b]) => b.name.length - a.name.length);
    const scripts = (own.length ? own.slice(0, 1) : filled.slice(0, 4)).map(([, script]) => [
      ...script,
      ...pointedAt(script, example),
    ]);
    for (const script of scripts.length ? scripts : [example]) {
      target.restartIfOlderThan(0);
      suspects.push(...(await repeatSuspects(target.send, script, knowledge)));
      suspects.push(...(await pageSuspects(target.send, script, knowledge)));
    }
  }
  return suspects;
}
