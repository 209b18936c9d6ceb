// Requests that an app's docs spell out, and routes that its source declares.
import { field, findKinds, partsOf, sourceIn, type Node } from '../shape/syntax.ts';
import { sortedFiles, type Tree } from '../tree/tree.ts';
import { Schemas } from './declared.ts';
import type { Part } from './samples.ts';
import { stepOf, type Step } from './script.ts';
import { isDoc, textIn } from './words.ts';

export interface Named {
  /** Its path may hold parameters. */
  step: Step;
  /** A JSON Schema of a write's body, or of a read's query. */
  inputs?: Part;
}

const ROUTE_CALL = /\.(get|post|put|patch|delete)\(\s*['"`](\/[^'"`\s$*]*)['"`]/;
const ROUTE_FILE = /(?:^|\/)(?:app|routes)(\/.*)\/(?:route|\+server)\.[jt]s$/;

export function namedRequests(tree: Tree, isSource: (path: string) => boolean): Named[] {
  const schemas = new Schemas(tree, isSource);
  const lines = new Map<string, Part | undefined>();
  for (const [, method, url] of textIn(tree, isDoc).matchAll(/\b(GET|POST|PUT|PATCH|DELETE) +(\/[^\s`|#]*)/g))
    lines.set(`${method} ${url}`, undefined);

  for (const [path, { bytes }] of sortedFiles(tree)) {
    const folder = ROUTE_FILE.exec(path)?.[1]?.replace(/\/\(\w+\)/g, '');
    const source = isSource(path) && (folder || ROUTE_CALL.test(String(bytes))) && sourceIn(tree, path);
    if (!source) continue;
    for (const node of findKinds(source.root, folder ? 'export_statement' : 'call_expression')) {
      const [method, url = folder] = folder ? exportedBy(node) : calledBy(node);
      if (method) lines.set(`${method.toUpperCase()} ${url}`, schemas.of(field(node, 'arguments') ?? node));
    }
  }
  return [...lines].map(([line, inputs]) => ({
    step: stepOf(line.split(' ')[0] ?? '', line.split(' ')[1] ?? ''),
    inputs,
  }));
}

const exportedBy = (node: Node) =>
  /^export [\w ]*\b(GET|POST|PUT|PATCH|DELETE)\b/.exec(node.text())?.slice(1) ?? [];

function calledBy(call: Node): string[] {
  const method = field(field(call, 'function'), 'property')?.text();
  return ROUTE_CALL.exec(`.${method}(${partsOf(field(call, 'arguments'))[0]?.text()}`)?.slice(1) ?? [];
}
