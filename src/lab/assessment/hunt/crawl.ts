// resources/hunt/crawler.ts follows the app's links in a browser. This file runs it, and turns what it saw into
// suspects.
import { z } from 'zod';
import {
  isLeaf,
  lastOf,
  nextId,
  pointedAt,
  stepOf,
  urlOf,
  type AppKnowledge,
  type Script,
} from '../../source/index.ts';
import type { HuntCheckRunner } from './check-runner.ts';
import type { Resource } from './resources.ts';
import type { Suspect } from './suspect.ts';
import type { SuspectWriter } from './writer.ts';

const MAX_SECONDS = 75;
const RESULT_MARKER = 'what the crawl saw:';

const Problem = z.object({
  kind: z.enum(['error', 'missing', 'link', 'axe']),
  key: z.string(),
  about: z.string(),
  impact: z.string(),
  trail: z.array(z.string()),
});
const Crawled = z.object({ pages: z.number(), problems: z.array(Problem) });

/** The browser shares the cookies of the requests that first create one item of each resource. */
export async function crawl(
  checkRunner: HuntCheckRunner,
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
  const seconds = Math.max(10, Math.min(MAX_SECONDS, Math.round((until - Date.now()) / 1000)));
  const script = [...setUp, stepOf('GET', '/', nextId(setUp))];
  // The crawl runs as a check, whose only way to give the lab a result is the message of a failed assertion.
  const crawler: Suspect = {
    kind: 'broken_link',
    errorSignature: '',
    title: 'Crawl',
    should: RESULT_MARKER,
    symptom: '',
    script,
    usesBrowser: true,
    lines: (writer) => [
      ...writer.upTo(),
      `expect(0, '${RESULT_MARKER}' + (await crawl(page, baseURL, ${writer.value([...new Set(starts)])}, ${seconds}))).toBe(1);`,
    ],
  };
  const message = (await checkRunner.run('crawling', [[crawler, script]], false))[0]?.failure;
  if (!message) return undefined;
  const { pages, problems } = Crawled.parse(
    JSON.parse(message.slice(message.indexOf(RESULT_MARKER) + RESULT_MARKER.length).split('\n')[0] ?? ''),
  );
  return { pages, suspects: problems.map((problem) => suspectOf(problem, setUp)) };
}

function suspectOf({ kind, key, about, impact, trail }: z.infer<typeof Problem>, setUp: Script): Suspect {
  const page = trail.at(-1);
  const script = [...setUp, stepOf('GET', trail[0] ?? '/', nextId(setUp))];
  const afterOpeningPage = (writer: SuspectWriter, ...lines: string[]) => [
    ...writer.upTo(),
    `${/\bwatched\./.test(lines.join()) ? 'const watched = ' : ''}await watch(page, baseURL);`,
    `await follow(page, ${writer.value(trail)});`,
    ...lines,
  ];
  const common = {
    ...{ script, usesBrowser: true, env: 'Chromium' },
    actions: `Open the last in a browser${trail.length > 1 ? `, and follow the links to ${trail.slice(1).join(', then ')}` : ''}.`,
    // The page is opened by following `trail`, so shrinking the last step would change nothing.
    keeps: (steps: Script) => JSON.stringify(lastOf(steps)) === JSON.stringify(lastOf(script)),
  };
  if (kind === 'error') {
    const [words = ''] = key.split(/\d/).sort((a, b) => b.length - a.length);
    return {
      ...{ ...common, kind: 'console_error', errorSignature: `console_error ${key.replace(/\d+/g, '0')}` },
      title: `${page} logs an error: ${key.slice(0, 100)}`,
      should: 'the page logs no such error',
      symptom: 'The console has an error.',
      lines: (writer) =>
        afterOpeningPage(
          writer,
          writer.expect(
            `watched.errors.filter((error) => error.includes(${writer.value(words)}))`,
            'toEqual([])',
          ),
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
      lines: (writer) =>
        afterOpeningPage(
          writer,
          writer.expect(
            `(await violationsOn(page, ${writer.value(key)})).flatMap(({ nodes }) => nodes.map(({ html }) => html))`,
            'toEqual([])',
          ),
        ),
    };
  return {
    ...{ ...common, kind: 'broken_link', errorSignature: `broken_link ${key.split('?')[0]}` },
    title: `${page} ${kind === 'link' ? 'links to' : 'loads'} ${key}, which is not there`,
    should: `${key} is there`,
    symptom: 'The app answers 404 or 410.',
    lines: (writer) =>
      afterOpeningPage(
        writer,
        writer.expect(
          kind === 'link'
            ? `await brokenLinks(page, ${writer.value(key)})`
            : `watched.missing.filter((path) => path === ${writer.value(key)})`,
          'toEqual([])',
        ),
      ),
  };
}
