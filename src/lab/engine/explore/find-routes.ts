// Lists an app's routes, from its framework, its OpenAPI document, its source, its docs and recordings.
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

const OPENAPI_PATH = /swagger|open-?api|\bdocs?\b|spec|-json$|\/json$/i;
/** Tried as well, since a document that middleware serves is in no list of routes. */
const USUAL_OPENAPI_PATHS = [
  '/openapi.json',
  '/swagger.json',
  '/api-docs.json',
  '/api-json',
  '/api/openapi.json',
  '/v3/api-docs',
];
const MAX_PATHS_TRIED = 12;

/** The routes of the OpenAPI document that the app serves, if it serves one. */
async function servedRoutes(send: Send, known: NamedRequest[]): Promise<NamedRequest[]> {
  const listed = known
    .map(({ step }) => step)
    .filter(
      (step) => step.method === 'GET' && OPENAPI_PATH.test(pathOf(step)) && !step.path.some(isParameter),
    );
  for (const step of [...listed, ...USUAL_OPENAPI_PATHS.map((path) => stepOf('GET', path))].slice(
    0,
    MAX_PATHS_TRIED,
  )) {
    const document = partOf((await send([step]))[0]?.json);
    if (!document.openapi && !document.swagger) continue;
    try {
      return await routesIn(document);
    } catch (error) {
      // A document with a broken reference is skipped, and the other sources still count.
      if (!(error instanceof InputError)) throw error;
    }
  }
  return [];
}

export interface FoundRoutes {
  /** Every request that is worth sending, including the examples in the docs. */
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
  const frameworkRoutes = fromFramework(running);
  const named = joinRoutes(
    frameworkRoutes,
    await servedRoutes(send, [...frameworkRoutes, ...written]),
    written,
  );
  const routes = named.filter(({ from }) => from !== 'docs');
  // If the framework lists no routes, the docs and the recordings may add some.
  const recorded = recordings
    .filter(({ statuses }) => (statuses.at(-1) ?? 400) < 400)
    .map(({ script }): NamedRequest => {
      const { method, path } = script.at(-1) as Step;
      const step = { ...stepOf(method, '/'), path: path.map((each) => (isIdSegment(each) ? ':id' : each)) };
      return { step, from: 'docs' };
    });
  for (const route of frameworkRoutes.length
    ? []
    : [...named.filter(({ from }) => from === 'docs'), ...recorded])
    if (!routeFor(routes, route.step)) routes.push({ ...route, step: { ...route.step, query: {} } });
  return { named, routes };
}
