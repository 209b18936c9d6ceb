// Looks for breaches of the properties that most apps should have.
import { inputsOf, isWrite, pointedAt, type AppKnowledge, type Script } from '../../source/index.ts';
import { withInput } from './attacks.ts';
import type { FuzzTarget } from './fuzz-target.ts';
import { pageSuspects } from './pages.ts';
import { repeatSuspects } from './repeats.ts';
import type { Resource } from './resources.ts';
import { lastOf, withAgain, type Suspect } from './suspect.ts';

/** Three pages and a part of one, with ties and with values out of order. */
const NAMES = ['mike', 'alpha', 'zulu', 'alpha', 'alpha', 'kilo'];

/** A script that makes several of a thing. `text` is a field that takes any. */
export function several({ create }: Resource, text?: string): Script {
  const post = lastOf(create);
  return NAMES.reduce(
    (script, name) => withAgain(script, text ? withInput(post, ['body', text], name) : post),
    create,
  );
}

/** `filled` has a script for each resource. Each read meets the things that are nearest to its route. */
export async function readSuspects(
  prey: FuzzTarget,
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
      prey.refreshAfter(0);
      suspects.push(...(await repeatSuspects(prey.send, script, knowledge)));
      suspects.push(...(await pageSuspects(prey.send, script, knowledge)));
    }
  }
  return suspects;
}
