// Reads that leave memory behind, and so end the app under a cap.
import { Expression } from '../../engine/index.ts';
import { isWrite, nextId, type AppKnowledge, type Host, type Script, type Step } from '../../source/index.ts';
import type { FuzzTarget } from './fuzz-target.ts';
import { lastOf, type Suspect } from './suspect.ts';

/** What the app may grow by, over what it needed once warm. */
const CAP_MB = 16;
const SAMPLE = 40;
/** A smaller leak would take its check too long. */
const MOST_REQUESTS = 2500;
const COUNT = '(a new value)';

export async function memorySuspects(
  prey: FuzzTarget,
  { file }: Host,
  { examples, parameters }: AppKnowledge,
): Promise<Suspect[] | undefined> {
  const suspects: Suspect[] = [];
  let [routes, sent] = [0, 0];
  for (const [route, [script = []]] of examples) {
    const read = lastOf(script);
    if (isWrite(read)) continue;
    routes++;
    // A cache that is keyed by the address grows only if the address changes.
    const name =
      [...(parameters.get(route)?.keys() ?? [])].find((each) =>
        /^(q|query|search|text|term|name)$/i.test(each),
      ) ?? '_';
    const numbered = (value: string): Step => ({ ...read, query: { ...read.query, [name]: value } });
    async function bytesAfter(count: number): Promise<number> {
      const steps = Array.from({ length: count }, (_, at) => ({
        ...numbered(`v${sent++}`),
        id: nextId(script) + at,
      }));
      return (await prey.send([...script.slice(0, -1), ...steps])).length
        ? Number(await prey.ask('memory'))
        : NaN;
    }
    const [warm, first] = [await bytesAfter(10), await bytesAfter(SAMPLE)];
    if (routes === 1 && Number.isNaN(warm)) return undefined;
    const needs = (bytes: number) =>
      bytes > 0 ? Math.ceil((1.5 * CAP_MB * 2 ** 20 * SAMPLE) / bytes) + 50 : Infinity;
    if (!(needs(first - warm) <= MOST_REQUESTS)) continue;
    const requests = needs((await bytesAfter(SAMPLE)) - first);
    if (requests <= MOST_REQUESTS)
      suspects.push(leak(route, script.with(-1, numbered(COUNT)), name, requests, file.ready));
  }
  const isEverywhere = suspects.length > 1 && suspects.length >= routes / 2;
  return isEverywhere ? suspects.map((suspect) => ({ ...suspect, errorSignature: 'memory' })) : suspects;
}

const leak = (route: string, script: Script, name: string, requests: number, ready: string): Suspect => ({
  kind: 'memory',
  script,
  errorSignature: `memory ${route}`,
  title: `${route} leaks memory`,
  spoils: true,
  ...{ should: 'the app stays within its memory', symptom: 'The app crashes at its memory cap.' },
  env: `memory is capped at ${CAP_MB} MiB over what the warm app needs`,
  actions: `The last request is sent ${requests} times, each time with another value.`,
  keeps: (steps) => JSON.stringify(steps) === JSON.stringify(script),
  lines: (w) => [
    `expect(await inflict('cap memory', ${CAP_MB})).toBe('');`,
    ...w.upTo(),
    `for (let count = 0; count < ${requests}; count++)`,
    `  if (!/^\\d/.test(await outcomeOf(${w.call(w.last, { [name]: new Expression('`v${count}`') })}))) break;`,
    w.expect(`await isUp(request, ${w.value(ready)})`, 'toBe(true)'),
  ],
});
