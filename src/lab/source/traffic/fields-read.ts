// Finds the fields that a handler reads from a request, as a JSON Schema. A wrong guess costs only one request.
import { field, findKinds, is, parentOf, parse, partsOf, type Node } from '../shape/syntax.ts';
import { partOf, typeNamed, type SchemaObject } from './samples.ts';

const ROOTS = {
  body: /^(body|\w+(\.request)?\.body|await (\w+\.)+json\(\)|await readBody\(\w+\))$/,
  query: /^(query|\w+(\.request)?\.query|\w+\.req\.query\(\)|getQuery\(\w+\))$/,
};
/** Built-in properties, which look like nested fields but are not. */
const BUILT_IN = /^(length|constructor)$/;

export function fieldsRead(code: string, part: keyof typeof ROOTS): SchemaObject | undefined {
  if (!/body|query|json\(/i.test(code)) return undefined;
  const { root } = parse('handler.ts', code);
  /** Variables that hold the body or the query, or a field of it, with the field's path. */
  const aliases = new Map<string, string[]>();
  const paths: string[][] = [];

  function pathOf(node: Node | undefined): string[] | undefined {
    if (!node) return undefined;
    if (is(node, 'parenthesized_expression', 'as_expression')) return pathOf(partsOf(node)[0]);
    const text = node.text();
    if (aliases.has(text)) return aliases.get(text);
    if (ROOTS[part].test(text)) return [];
    if (is(node, 'binary_expression') && /(\?\?|\|\|) *\{\}$/.test(text)) return pathOf(field(node, 'left'));
    const name = is(node, 'member_expression') ? (field(node, 'property')?.text() ?? '') : '';
    const isCalled = is(parentOf(node), 'call_expression');
    const outer = name && !isCalled && !BUILT_IN.test(name) ? pathOf(field(node, 'object')) : undefined;
    return outer && [...outer, name];
  }

  function bind(pattern: Node | undefined, path: string[]): void {
    if (!pattern) return;
    paths.push(path);
    if (is(pattern, 'object_assignment_pattern', 'assignment_pattern'))
      return bind(field(pattern, 'left'), path);
    if (!is(pattern, 'object_pattern')) return void aliases.set(pattern.text(), path);
    for (const member of partsOf(pattern).filter((each) => !is(each, 'rest_pattern'))) {
      const name = (field(member, 'key') ?? field(member, 'left') ?? member).text().replace(/['"]/g, '');
      bind(field(member, 'value') ?? member, [...path, name]);
    }
  }

  for (const node of findKinds(root, 'variable_declarator', 'member_expression')) {
    const isDeclarator = is(node, 'variable_declarator');
    const path = pathOf(isDeclarator ? field(node, 'value') : node);
    if (path && isDeclarator) bind(field(node, 'name'), path);
    else if (path) paths.push(path);
  }
  const schema = paths.reduce(withProperty, {});
  return schema.properties ? schema : undefined;
}

function withProperty(schema: SchemaObject, [name, ...rest]: string[]): SchemaObject {
  if (name === undefined) return schema;
  const properties = partOf(schema.properties);
  const own = rest.length
    ? withProperty(partOf(properties[name]), rest)
    : (properties[name] ?? typeNamed(name));
  return { properties: { ...properties, [name]: own } };
}
