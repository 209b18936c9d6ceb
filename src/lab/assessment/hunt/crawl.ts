// A browser follows the app's links. resources/hunt/crawler.ts does that, and this makes suspects of what it saw.
import { z } from 'zod';
import {
  isLeaf,
  nextId,
  pointedAt,
  stepOf,
  urlOf,
  type AppKnowledge,
  type Script,
} from '../../source/index.ts';
import type { Resource } from './resources.ts';
import { lastOf, type Suspect } from './suspect.ts';
import type { HuntCheckRunner } from './trials.ts';
import type { SuspectWriter } from './writer.ts';

const MOST_SECONDS = 75;
const SEEN = 'what the crawl saw:';

const Problem = z.object({
  kind: z.enum(['error', 'missing', 'link', 'axe']),
  key: z.string(),
  about: z.string(),
  impact: z.string(),
  trail: z.array(z.string()),
});
const Crawled = z.object({ pages: z.number(), problems: z.array(Problem) });

/** The browser shares the cookies of the requests that make one of each thing. */
export async function crawl(
  trials: HuntCheckRunner,
  { examples }: AppKnowledge,
  resources: Resource[],
  until: number,
) {
  const setUp = resources.reduce<Script>(
    (script, { create }) => [...script, ...pointedAt(script, create)],
    [],
  );
  const plain = [...examples.values()].flatMap(([script = []]) => (script.length === 1 ? script : []));
  const starts = [
    '/',
    ...plain.filter(({ method, path }) => method === 'GET' && path.every(isLeaf)).map(urlOf),
  ];
  const seconds = Math.max(10, Math.min(MOST_SECONDS, Math.round((until - Date.now()) / 1000)));
  const script = [...setUp, stepOf('GET', '/', nextId(setUp))];
  // A failed assertion is how a check tells the lab something.
  const crawler: Suspect = {
    kind: 'broken_link',
    errorSignature: '',
    title: 'Crawl',
    should: SEEN,
    symptom: '',
    script,
    usesBrowser: true,
    lines: (w) => [
      ...w.upTo(),
      `expect(0, '${SEEN}' + (await crawl(page, baseURL, ${w.value([...new Set(starts)])}, ${seconds}))).toBe(1);`,
    ],
  };
  const message = (await trials.run('crawling', [[crawler, script]], false))[0]?.failure;
  if (!message) return undefined;
  const { pages, problems } = Crawled.parse(
    JSON.parse(message.slice(message.indexOf(SEEN) + SEEN.length).split('\n')[0] ?? ''),
  );
  return { pages, suspects: problems.map((problem) => suspectOf(problem, setUp)) };
}

function suspectOf({ kind, key, about, impact, trail }: z.infer<typeof Problem>, setUp: Script): Suspect {
  const page = trail.at(-1);
  const script = [...setUp, stepOf('GET', trail[0] ?? '/', nextId(setUp))];
  const opening = (w: SuspectWriter, ...lines: string[]) => [
    ...w.upTo(),
    `${/\bwatched\./.test(lines.join()) ? 'const watched = ' : ''}await watch(page, baseURL);`,
    `await follow(page, ${w.value(trail)});`,
    ...lines,
  ];
  const common = {
    ...{ script, usesBrowser: true, env: 'Chromium' },
    actions: `Open the last in a browser${trail.length > 1 ? `, and follow the links to ${trail.slice(1).join(', then ')}` : ''}.`,
    // The page is opened by its trail, so a cut in its step would change nothing.
    keeps: (steps: Script) => JSON.stringify(lastOf(steps)) === JSON.stringify(lastOf(script)),
  };
  if (kind === 'error') {
    const [words = ''] = key.split(/\d/).sort((a, b) => b.length - a.length);
    return {
      ...{ ...common, kind: 'console_error', errorSignature: `console_error ${key.replace(/\d+/g, '0')}` },
      title: `${page} logs an error: ${key.slice(0, 100)}`,
      should: 'the page logs no such error',
      symptom: 'The console has an error.',
      lines: (w) =>
        opening(
          w,
          w.expect(`watched.errors.filter((error) => error.includes(${w.value(words)}))`, 'toEqual([])'),
        ),
    };
  }
  if (kind === 'axe')
    return {
      ...common,
      kind: 'accessibility',
      errorSignature: `accessibility ${key}`,
      title: `${page} breaks axe's rule ${key}: ${about}`,
      should: `axe finds no breach of ${key}`,
      symptom: `${about}.`,
      severity: impact === 'critical' ? 'medium' : 'low',
      lines: (w) =>
        opening(
          w,
          w.expect(
            `(await violationsOn(page, ${w.value(key)})).flatMap(({ nodes }) => nodes.map(({ html }) => html))`,
            'toEqual([])',
          ),
        ),
    };
  return {
    ...{ ...common, kind: 'broken_link', errorSignature: `broken_link ${key.split('?')[0]}` },
    title: `${page} ${kind === 'link' ? 'links to' : 'loads'} ${key}, which is not there`,
    should: `${key} is there`,
    symptom: 'The app answers 404 or 410.',
    lines: (w) =>
      opening(
        w,
        w.expect(
          kind === 'link'
            ? `await brokenLinks(page, ${w.value(key)})`
            : `watched.missing.filter((path) => path === ${w.value(key)})`,
          'toEqual([])',
        ),
      ),
  };
}
