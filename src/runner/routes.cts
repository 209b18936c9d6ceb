// Lists an app's routes as its running framework knows them: Express 4 and 5, Fastify, Hono, Koa, and Nest on either
// of the first two. It must be loaded before the app.
import { subscribe } from 'node:diagnostics_channel';
import { Session } from 'node:inspector';
import Module from 'node:module';
import type { RunningRoute } from './protocol.cts';

interface FoundRoute {
  /** The app or router that lists it. */
  owner: unknown;
  method: string;
  path: string;
  handlers: unknown[];
  schema?: RunningRoute['schema'];
}

interface ExpressLayer {
  handle?: { stack?: ExpressLayer[] };
  route?: { path: unknown; stack: { method?: string; handle: unknown }[] };
}
interface ExpressApp {
  parent?: ExpressApp;
  mountpath: unknown;
  _router?: { stack: ExpressLayer[] };
  router?: { stack: ExpressLayer[] };
}
interface FastifyRoute {
  method: string | string[];
  url: string;
  handler: unknown;
  schema?: { body?: unknown; querystring?: unknown; query?: unknown };
}

const MAX_HANDLER_CHARS = 20_000;

/** Express keeps only a compiled form of the path at which a router is mounted. */
const mountPaths = new WeakMap<object, unknown>();
const loader = Module as unknown as { _load: (...args: unknown[]) => unknown };
const load = loader._load;
loader._load = function (...args) {
  const loaded = load.apply(this, args);
  if (typeof loaded !== 'function' || !/\/layer(\.js)?$/.test(String(args[0]))) return loaded;
  return new Proxy(loaded, {
    construct(target, given) {
      const layer = Reflect.construct(target, given) as object;
      mountPaths.set(layer, given[0]);
      return layer;
    },
  });
};

const fastifyRoutes: FoundRoute[] = [];
// https://fastify.dev/docs/latest/Reference/Hooks/#diagnostics-channel-hooks
subscribe('fastify.initialization', (message) => {
  const { fastify } = message as {
    fastify: { addHook(name: string, hook: (route: FastifyRoute) => void): void };
  };
  fastify.addHook('onRoute', ({ method, url, handler, schema }) => {
    const inputs = { body: schema?.body, query: schema?.querystring ?? schema?.query };
    for (const each of [method].flat())
      fastifyRoutes.push({ owner: fastify, method: each, path: url, handlers: [handler], schema: inputs });
  });
});

const textsIn = (paths: unknown) => [paths].flat().filter((path) => typeof path === 'string');
const under = (prefix: string, path: string) => prefix.replace(/\/$/, '') + path;

function inLayers(owner: unknown, layers: ExpressLayer[], prefix: string): FoundRoute[] {
  return layers.flatMap((layer) => {
    const { route, handle } = layer;
    if (!route)
      return textsIn(mountPaths.get(layer)).flatMap((path) =>
        inLayers(owner, Array.isArray(handle?.stack) ? handle.stack : [], under(prefix, path)),
      );
    return textsIn(route.path).flatMap((path) =>
      route.stack.flatMap(({ method, handle }) =>
        method ? { owner, method, path: under(prefix, path), handlers: [handle] } : [],
      ),
    );
  });
}

const prefixOf = ({ parent, mountpath }: ExpressApp): string =>
  parent ? under(prefixOf(parent), textsIn(mountpath)[0] ?? '') : '';

/** A getter may throw or act, so only plain values are read. */
const ownValue = (object: object, name: string): unknown =>
  Object.getOwnPropertyDescriptor(object, name)?.value;

/** Apps and routers are recognised by their fields, since a bundler may have renamed their classes. */
function routesOf(owner: object): FoundRoute[] {
  if (typeof owner === 'function') {
    if (!ownValue(owner, 'mountpath') || !ownValue(owner, 'settings')) return [];
    const app = owner as unknown as ExpressApp;
    // In Express 4, `router` throws.
    const router = ownValue(owner, 'lazyrouter') ? app._router : app.router;
    return inLayers(owner, router?.stack ?? [], prefixOf(app));
  }
  const [routes, stack] = [ownValue(owner, 'routes'), ownValue(owner, 'stack')];
  if (Array.isArray(routes) && ownValue(owner, 'getPath')) {
    return (routes as { method: string; path: string; handler: object }[]).map(
      ({ method, path, handler }) => ({
        owner,
        method,
        path,
        handlers: [ownValue(handler, '__COMPOSED_HANDLER') ?? handler],
      }),
    );
  }
  if (!Array.isArray(stack) || !Array.isArray(ownValue(owner, 'methods')) || !ownValue(owner, 'params'))
    return [];
  return (stack as { methods: string[]; path: unknown; stack: unknown[] }[]).flatMap((layer) =>
    layer.methods.flatMap((method) =>
      textsIn(layer.path).map((path) => ({ owner, method, path, handlers: layer.stack })),
    ),
  );
}

/** Every object on the heap. No hook on loading would see an ES module or a bundle. */
function liveObjects(): object[] {
  const session = new Session();
  const post = (method: string, parameters: object) => {
    let answer: Record<string, { objectId?: string } | undefined> | undefined;
    // A session on its own thread answers at once.
    session.post(method, parameters, (_, result) => (answer = result as typeof answer));
    return answer;
  };
  session.connect();
  const prototypeObjectId = post('Runtime.evaluate', { expression: 'Object.prototype' })?.result?.objectId;
  post('Runtime.callFunctionOn', {
    objectId: post('Runtime.queryObjects', { prototypeObjectId })?.objects?.objectId,
    functionDeclaration: 'function () { globalThis.bugwalkObjects = this; }',
  });
  session.disconnect();
  const objects = ownValue(globalThis, 'bugwalkObjects') as object[] | undefined;
  Reflect.deleteProperty(globalThis, 'bugwalkObjects');
  return objects ?? [];
}

function plainData(value: unknown): RunningRoute['schema'] {
  try {
    return JSON.parse(JSON.stringify(value)) as RunningRoute['schema'];
  } catch {
    return undefined;
  }
}

export function runningRoutes(): RunningRoute[] {
  const all = [...fastifyRoutes];
  for (const object of liveObjects()) {
    try {
      all.push(...routesOf(object));
    } catch {
      // It only looked like a router.
    }
  }
  // Hono and Koa copy a mounted router's routes into its parent, under their full paths.
  const isMounted = (inner: FoundRoute) =>
    all.some(
      (outer) =>
        outer.owner !== inner.owner &&
        outer.handlers.at(-1) === inner.handlers.at(-1) &&
        outer.path.length > inner.path.length &&
        outer.path.endsWith(inner.path.replace(/\/$/, '')),
    );
  return all
    .filter((route) => !isMounted(route))
    .map(({ method, path, handlers, schema }) => ({
      method: method.toUpperCase(),
      path,
      code: handlers.map((handler) => String(handler).slice(0, MAX_HANDLER_CHARS)).join('\n'),
      schema: plainData(schema),
    }));
}
