// Finds reads that leak memory, and so crash the app when its memory is capped.
import { Expression } from '../../engine/index.ts';
import {
  isWrite,
  lastOf,
  nextId,
  type AppKnowledge,
  type Host,
  type Script,
  type Step,
} from '../../source/index.ts';
import type { FuzzTarget } from './fuzz-target.ts';
import type { Suspect } from './suspect.ts';

/** How much the app may grow beyond the memory that it needs once it is warm. */
const CAP_MB = 16;
const SAMPLE_REQUESTS = 40;
/** A leak that needs more requests than this to reach the cap would take too long to check. */
const MAX_REQUESTS = 2500;
const NEW_VALUE_TEXT = '(a new value)';

export async function memorySuspects(
  target: FuzzTarget,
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
      return (await target.send([...script.slice(0, -1), ...steps])).length
        ? Number(await target.ask('memory'))
        : NaN;
    }
    const [warm, first] = [await bytesAfter(10), await bytesAfter(SAMPLE_REQUESTS)];
    if (routes === 1 && Number.isNaN(warm)) return undefined;
    const requestsToReachCap = (bytes: number) =>
      bytes > 0 ? Math.ceil((1.5 * CAP_MB * 2 ** 20 * SAMPLE_REQUESTS) / bytes) + 50 : Infinity;
    if (!(requestsToReachCap(first - warm) <= MAX_REQUESTS)) continue;
    const requests = requestsToReachCap((await bytesAfter(SAMPLE_REQUESTS)) - first);
    if (requests <= MAX_REQUESTS)
      suspects.push(
        leakSuspect(route, script.with(-1, numbered(NEW_VALUE_TEXT)), name, requests, file.ready),
      );
  }
  const isEverywhere = suspects.length > 1 && suspects.length >= routes / 2;
  return isEverywhere ? suspects.map((suspect) => ({ ...suspect, errorSignature: 'memory' })) : suspects;
}

const leakSuspect = (
  route: string,
  script: Script,
  name: string,
  requests: number,
  ready: string,
): Suspect => ({
  kind: 'memory',
  script,
  errorSignature: `memory ${route}`,
  title: `${route} leaks memory`,
  needsRestartAfter: true,
  ...{ should: 'the app stays within its memory', symptom: 'The app crashes at its memory cap.' },
  env: `memory is capped at ${CAP_MB} MiB over what the warm app needs`,
  actions: `The last request is sent ${requests} times, each time with another value.`,
  keeps: (steps) => JSON.stringify(steps) === JSON.stringify(script),
  lines: (writer) => [
    `expect(await inflict('cap memory', ${CAP_MB})).toBe('');`,
    ...writer.upTo(),
    `for (let count = 0; count < ${requests}; count++)`,
    `  if (!/^\\d/.test(await outcomeOf(${writer.call(writer.last, { [name]: new Expression('`v${count}`') })}))) break;`,
    writer.expect(`await isUp(request, ${writer.value(ready)})`, 'toBe(true)'),
  ],
});
