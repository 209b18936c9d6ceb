// Finds the requests that an app's docs describe, and the routes that its source declares.
import { sortedFiles, type Tree } from '../../core/index.ts';
import { field, findKinds, partsOf, sourceIn, type Node } from '../shape/syntax.ts';
import { Schemas } from './declared.ts';
import type { SchemaObject } from './samples.ts';
import { stepOf, type Step } from './script.ts';
import { isDoc, textIn } from './words.ts';

export interface NamedRequest {
  /** The step's path may contain parameters, such as `:id`. */
  step: Step;
  /** A JSON Schema of a write's body, or of a read's query. */
  inputs?: SchemaObject;
  /**
   * Where it was found. A `call` in the source may lack its router's prefix. `app` means that the running app reported
   * it.
   */
  from: 'docs' | 'call' | 'file' | 'app';
}

const ROUTE_CALL = /\.(get|post|put|patch|delete)\(\s*['"`](\/[^'"`\s$*]*)['"`]/;
const ROUTE_CHAIN = /\.route\(\s*['"`](\/[^'"`\s$*]*)['"`]/;
/** Files that export a function for each method: Next's App Router, SvelteKit and Astro. */
const ROUTE_FILE =
  /(?:^|\/)(?:app|routes)(\/.*)\/(?:route|\+server)\.[jt]s$|(?:^|\/)src\/pages(\/.*?)(?:\/index)?\.[jt]s$/;
/** Files that export one handler: Next's Pages Router, and Nuxt with the method in the name. */
const HANDLER_FILE =
  /(?:^|\/)(?:pages(?=\/api\/)|server(?=\/api\/)|server\/routes)(\/[^.]*?)(?:\/index)?(?:\.(get|post|put|patch|delete))?\.[jt]s$/;

export function namedRequests(tree: Tree, isSource: (path: string) => boolean): NamedRequest[] {
  const schemas = new Schemas(tree, isSource);
  const lines = new Map<string, Pick<NamedRequest, 'inputs' | 'from'>>();
  for (const [, method, url] of textIn(tree, isDoc).matchAll(/\b(GET|POST|PUT|PATCH|DELETE) +(\/[^\s`|#]*)/g))
    lines.set(`${method} ${url}`, { from: 'docs' });

  for (const [path, { bytes }] of sortedFiles(tree)) {
    if (!isSource(path)) continue;
    const text = String(bytes);
    const [, handlerPath, methodInName] =
      /export default/.test(text) && !/\bRouter\(/.test(text) ? (HANDLER_FILE.exec(path) ?? []) : [];
    const folder = ROUTE_FILE.exec(path)
      ?.slice(1)
      .join('')
      .replace(/\/\(\w+\)/g, '');
    const source =
      (handlerPath || folder || ROUTE_CALL.test(text) || ROUTE_CHAIN.test(text)) && sourceIn(tree, path);
    if (!source) continue;
    if (handlerPath) {
      const tested = [...text.matchAll(/['"](GET|POST|PUT|PATCH|DELETE)['"]/g)].map(([, method]) => method);
      for (const method of methodInName ? [methodInName.toUpperCase()] : tested.length ? tested : ['GET'])
        lines.set(`${method} ${handlerPath}`, {
          from: 'file',
          inputs: method === 'GET' ? undefined : schemas.of(source.root),
        });
      continue;
    }
    for (const node of findKinds(source.root, folder ? 'export_statement' : 'call_expression')) {
      const [method, url = folder] = folder ? exportedMethod(node) : routeInCall(node);
      if (!method) continue;
      const inputs = schemas.of(field(node, 'arguments') ?? node);
      lines.set(`${method.toUpperCase()} ${url}`, { from: folder ? 'file' : 'call', inputs });
    }
  }
  return [...lines].map(([line, named]) => ({
    step: stepOf(line.split(' ')[0] ?? '', line.split(' ')[1] ?? ''),
    ...named,
  }));
}

const exportedMethod = (node: Node) =>
  /^export [\w ]*\b(GET|POST|PUT|PATCH|DELETE)\b/.exec(node.text())?.slice(1) ?? [];

function routeInCall(call: Node): string[] {
  const method = field(field(call, 'function'), 'property')?.text();
  // `router.route('/notes').get(…).post(…)` has its path further up the chain.
  const chained = ROUTE_CHAIN.exec(field(call, 'function')?.text() ?? '')?.[1];
  const path = (text?: string) => ROUTE_CALL.exec(`.${method}(${text}`)?.slice(1);
  return (
    path(partsOf(field(call, 'arguments'))[0]?.text()) ?? (chained ? path(`'${chained}'`) : undefined) ?? []
  );
}
