import type { RunningRoute } from '../../../runner/protocol.cts';
import { InputError } from '../../core/index.ts';
import {
  fromFramework,
  isIdSegment,
  isParameter,
  joinRoutes,
  namedRequests,
  partOf,
  routeFor,
  routesIn,
  stepOf,
  type Host,
  type NamedRequest,
  type Recording,
  type Step,
} from '../../source/index.ts';
import { pathOf } from './login/session.ts';
import type { Send } from './replayer.ts';

const DOCUMENT = /swagger|open-?api|\bdocs?\b|spec|-json$|\/json$/i;
/** For a document that middleware serves, and so no route. */
const USUAL = [
  '/openapi.json',
  '/swagger.json',
  '/api-docs.json',
  '/api-json',
  '/api/openapi.json',
  '/v3/api-docs',
];
const MOST_TRIED = 12;

/** The routes of the OpenAPI document that the app serves, if it serves one. */
async function servedRoutes(send: Send, known: NamedRequest[]): Promise<NamedRequest[]> {
  const listed = known
    .map(({ step }) => step)
    .filter((step) => step.method === 'GET' && DOCUMENT.test(pathOf(step)) && !step.path.some(isParameter));
  for (const step of [...listed, ...USUAL.map((path) => stepOf('GET', path))].slice(0, MOST_TRIED)) {
    const document = partOf((await send([step]))[0]?.json);
    if (!document.openapi && !document.swagger) continue;
    try {
      return await routesIn(document);
    } catch (error) {
      // A document with a broken reference is one source less.
      if (!(error instanceof InputError)) throw error;
    }
  }
  return [];
}

export interface FoundRoutes {
  /** All that is worth sending, with the examples in the docs. */
  named: NamedRequest[];
  /** The app's routes, each once. */
  routes: NamedRequest[];
}

export async function findRoutes(
  send: Send,
  host: Host,
  running: RunningRoute[],
  recordings: Recording[],
): Promise<FoundRoutes> {
  const written = namedRequests(host.tree, (path) => host.scope.isSource(path));
  const own = fromFramework(running);
  const named = joinRoutes(own, await servedRoutes(send, [...own, ...written]), written);
  const routes = named.filter(({ from }) => from !== 'docs');
  // Where the framework has said nothing, docs and recordings may know of more.
  const recorded = recordings
    .filter(({ statuses }) => (statuses.at(-1) ?? 400) < 400)
    .map(({ script }): NamedRequest => {
      const { method, path } = script.at(-1) as Step;
      const step = { ...stepOf(method, '/'), path: path.map((each) => (isIdSegment(each) ? ':id' : each)) };
      return { step, from: 'docs' };
    });
  for (const route of own.length ? [] : [...named.filter(({ from }) => from === 'docs'), ...recorded])
    if (!routeFor(routes, route.step)) routes.push({ ...route, step: { ...route.step, query: {} } });
  return { named, routes };
}
