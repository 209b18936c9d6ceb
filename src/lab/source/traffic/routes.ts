// Joins what the running app, its source and its docs say of its routes.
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

/** Equal for routes that differ only in the names of their parameters. */
const keyOf = (step: Step) =>
  JSON.stringify([step.method, ...segmentsOf(step).map((segment) => (isParameter(segment) ? 0 : segment))]);

export const hasBody = (step: Step): boolean => isWrite(step) && step.method !== 'DELETE';

/** The route that a request goes to. A literal segment counts for more than a parameter. */
export function routeFor(routes: NamedRequest[], step: Step): NamedRequest | undefined {
  const sent = segmentsOf(step);
  const fits = (path: Leaf[]) =>
    path.length === sent.length && path.every((each, at) => isParameter(each) || each === sent[at]);
  const parameters = ({ step }: NamedRequest) => step.path.filter(isParameter).length;
  return routes
    .filter((route) => route.step.method === step.method && fits(segmentsOf(route.step)))
    .sort((a, b) => parameters(a) - parameters(b))[0];
}

/** One for each route, with the inputs that the framework knows or else those that its handlers read. */
export function fromFramework(running: RunningRoute[]): NamedRequest[] {
  const byLine = new Map<string, { step: Step; code: string; schema: RunningRoute['schema'] }>();
  for (const { method, path, code, schema } of running) {
    // Patterns on parameters, and the marks of optional parts.
    const plain = path.replace(/(:\w+)(\(.*?\)+|\{[^/]*\})/g, '$1').replace(/[{}?]/g, '');
    if (!METHODS.includes(method) || !plain.startsWith('/') || /[*(]/.test(plain)) continue;
    const step = stepOf(method, plain.replace(/(?<=.)\/$/, ''));
    const known = byLine.get(keyOf(step));
    byLine.set(keyOf(step), {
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
 * `served` come from the app's OpenAPI document, and `written` from its source and docs. Once the framework has
 * listed its routes, a call in the source only lends its schema to the route whose path ends like its own.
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
      keyOf({
        ...whole,
        path: segmentsOf(whole).slice(segmentsOf(whole).length - segmentsOf(part).length),
      }) === keyOf(part);
    const [call] = calls
      .filter(({ step }) => endsIn(route.step, step))
      .sort((a, b) => segmentsOf(b.step).length - segmentsOf(a.step).length);
    // A schema says what is required; fields that were merely read do not.
    const isBetter = call?.inputs?.required && !route.inputs?.required;
    routes.set(keyOf(route.step), { ...route, inputs: isBetter ? call.inputs : route.inputs });
  }
  for (const route of served) {
    const known = routes.get(keyOf(route.step));
    routes.set(keyOf(route.step), { ...(known ?? route), inputs: route.inputs ?? known?.inputs });
  }
  const others = written.filter(
    ({ from, step }) => from === 'docs' || (!routes.has(keyOf(step)) && (from === 'file' || !running.length)),
  );
  const inOrder = [...routes].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, route]) => route);
  return [...others, ...inOrder];
}
