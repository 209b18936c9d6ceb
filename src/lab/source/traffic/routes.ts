// Merges the routes found in the running app, in its source and in its docs.
import type { RunningRoute } from '../../../runner/protocol.cts';
import { fieldsRead } from './fields-read.ts';
import type { NamedRequest } from './named.ts';
import { partOf, type SchemaObject } from './samples.ts';
import { isWrite, stepOf, type Json, type Leaf, type Step } from './script.ts';
import { isParameter } from './words.ts';

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'];

const segmentsOf = ({ path }: Step) => path.filter((segment) => segment !== '');

/** `GET /articles/:slug` */
export const labelOf = (step: Step): string =>
  `${step.method} /${segmentsOf(step)
    .map((segment) => (typeof segment === 'string' ? segment : ':id'))
    .join('/')}`;

/** A key that is equal for routes which differ only in the names of their parameters. */
const routeKey = (step: Step) =>
  JSON.stringify([step.method, ...segmentsOf(step).map((segment) => (isParameter(segment) ? 0 : segment))]);

export const hasBody = (step: Step): boolean => isWrite(step) && step.method !== 'DELETE';

/** The route that a request matches. The route with the fewest parameters wins. */
export function routeFor(routes: NamedRequest[], step: Step): NamedRequest | undefined {
  const sent = segmentsOf(step);
  const fits = (path: Leaf[]) =>
    path.length === sent.length && path.every((each, at) => isParameter(each) || each === sent[at]);
  const parameters = ({ step }: NamedRequest) => step.path.filter(isParameter).length;
  return routes
    .filter((route) => route.step.method === step.method && fits(segmentsOf(route.step)))
    .sort((a, b) => parameters(a) - parameters(b))[0];
}

/** One request for each route, with the framework's schema or else the fields that the route's handlers read. */
export function fromFramework(running: RunningRoute[]): NamedRequest[] {
  const byLine = new Map<string, { step: Step; code: string; schema: RunningRoute['schema'] }>();
  for (const { method, path, code, schema } of running) {
    // Removes the patterns of parameters, and the marks of optional parts.
    const plain = path.replace(/(:\w+)(\(.*?\)+|\{[^/]*\})/g, '$1').replace(/[{}?]/g, '');
    if (!METHODS.includes(method) || !plain.startsWith('/') || /[*(]/.test(plain)) continue;
    const step = stepOf(method, plain.replace(/(?<=.)\/$/, ''));
    const known = byLine.get(routeKey(step));
    byLine.set(routeKey(step), {
      step,
      code: `${known?.code ?? ''};\n${code}`,
      schema: known?.schema ?? schema,
    });
  }
  return [...byLine.values()].map(({ step, code, schema }) => {
    const part = hasBody(step) ? 'body' : 'query';
    const declared: SchemaObject = partOf(schema?.[part] as Json | undefined);
    return { step, from: 'app', inputs: declared.properties ? declared : fieldsRead(code, part) };
  });
}

/**
 * `served` come from the app's OpenAPI document, and `written` from its source and docs. If the framework has listed
 * its routes, a call in the source adds no route: it only gives its schema to the route whose path ends the same way.
 */
export function joinRoutes(
  running: NamedRequest[],
  served: NamedRequest[],
  written: NamedRequest[],
): NamedRequest[] {
  const calls = written.filter(({ from }) => from === 'call');
  const routes = new Map<string, NamedRequest>();
  for (const route of running) {
    const endsIn = (whole: Step, part: Step) =>
      routeKey({
        ...whole,
        path: segmentsOf(whole).slice(segmentsOf(whole).length - segmentsOf(part).length),
      }) === routeKey(part);
    const [call] = calls
      .filter(({ step }) => endsIn(route.step, step))
      .sort((a, b) => segmentsOf(b.step).length - segmentsOf(a.step).length);
    // A schema says what is required; fields that were merely read do not.
    const isBetter = call?.inputs?.required && !route.inputs?.required;
    routes.set(routeKey(route.step), { ...route, inputs: isBetter ? call.inputs : route.inputs });
  }
  for (const route of served) {
    const known = routes.get(routeKey(route.step));
    routes.set(routeKey(route.step), { ...(known ?? route), inputs: route.inputs ?? known?.inputs });
  }
  const others = written.filter(
    ({ from, step }) =>
      from === 'docs' || (!routes.has(routeKey(step)) && (from === 'file' || !running.length)),
  );
  const inOrder = [...routes].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, route]) => route);
  return [...others, ...inOrder];
}
