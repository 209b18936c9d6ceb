// Reads the inputs that a route's handler declares, as a JSON Schema. A wrong guess costs only one request.
import { sortedFiles, type Tree } from '../../core/index.ts';
import { resolve } from '../shape/scope.ts';
import { field, findKinds, FUNCTIONS, is, isField, partsOf, sourceIn, type Node } from '../shape/syntax.ts';
import { fieldsRead } from './fields-read.ts';
import { jsonList, partOf, type SchemaObject } from './samples.ts';
import type { Json } from './script.ts';

/** Whether each library's fields are optional by default. */
const OPTIONAL_BY_DEFAULT = new Map([
  ['z', false],
  ['zod', false],
  ['joi', true],
  ['yup', true],
]);
const USES_LIBRARY = /\b(z|zod|joi|yup)\s*\./i;
const TYPES = new Map<string, SchemaObject>([
  ...['string', 'number', 'boolean', 'integer'].map((type): [string, SchemaObject] => [type, { type }]),
  ...['uuid', 'email', 'url', 'uri'].map((format): [string, SchemaObject] => [format, { format }]),
  ['int', { type: 'integer' }],
  ['guid', { format: 'uuid' }],
  ['date', { format: 'date' }],
  ['datetime', { format: 'date-time' }],
  ['record', { type: 'object' }],
  ...['optional', 'nullish', 'default'].map((name): [string, SchemaObject] => [name, { optional: true }]),
  ['required', { optional: false }],
]);
const MAX_DEPTH = 40;

export class Schemas {
  /** What the files that use a schema library export, by name. */
  private readonly exported = new Map<string, Node>();

  constructor(tree: Tree, isSource: (path: string) => boolean) {
    for (const [path, { bytes }] of sortedFiles(tree)) {
      const source = isSource(path) && USES_LIBRARY.test(String(bytes)) ? sourceIn(tree, path) : undefined;
      for (const each of source
        ? findKinds(source.root, 'variable_declarator', 'function_declaration')
        : []) {
        const name = field(each, 'name');
        if (name && is(resolve(name)?.scope, 'program')) this.exported.set(name.text(), each);
      }
      for (const each of source ? findKinds(source.root, 'assignment_expression') : []) {
        const [, name] = /^(?:module\.)?exports\.(\w+)$/.exec(field(each, 'left')?.text() ?? '') ?? [];
        if (name && !this.exported.has(name)) this.exported.set(name, each);
      }
    }
  }

  /** The first zod, Joi or Yup schema that a handler uses, or else the fields that the handler reads from the body. */
  of(handler: Node): SchemaObject | undefined {
    for (const node of findKinds(handler, 'call_expression', 'member_expression', 'identifier')) {
      const schema = this.read(node, 0);
      const { body, query, params, ...fields } = partOf(schema?.properties);
      // A validator may take one schema for each part of a request.
      const isSplit =
        !Object.keys(fields).length && [body, query, params].some((part) => partOf(part).properties);
      const inputs = isSplit ? partOf(body ?? query) : schema;
      if (Object.keys(partOf(inputs?.properties)).length) return inputs;
    }
    return fieldsRead(handler.text(), 'body');
  }

  private read(node: Node | undefined, depth: number): SchemaObject | undefined {
    if (!node || depth > MAX_DEPTH) return undefined;
    const read = (other?: Node) => this.read(other, depth + 1);
    if (is(node, 'identifier', 'shorthand_property_identifier')) {
      const optional = OPTIONAL_BY_DEFAULT.get(node.text().toLowerCase());
      return optional === undefined ? read(assignedValue(this.declarationOf(node))) : { optional };
    }
    if (is(node, 'member_expression')) {
      // `userSchemas.create`, from a module of them.
      const member = isField(node, 'function')
        ? undefined
        : this.exported.get(field(node, 'property')?.text() ?? '');
      return read(field(node, 'object')) ?? read(assignedValue(member));
    }
    if (is(node, 'object')) {
      const parts = partsOf(node).flatMap<SchemaObject>((member) => {
        if (is(member, 'spread_element')) return read(partsOf(member)[0]) ?? [];
        const name = (field(member, 'key') ?? member).text().replace(/['"]/g, '');
        const value = read(field(member, 'value') ?? member);
        return value ? { properties: { [name]: value }, required: value.optional ? [] : [name] } : [];
      });
      return parts.length ? parts.reduce(merged, {}) : undefined;
    }
    if (!is(node, 'call_expression')) return undefined;

    const [callee, given] = [field(node, 'function'), partsOf(field(node, 'arguments'))];
    if (is(callee, 'identifier')) {
      // A helper that adds fields to those that it is given.
      const declaration = this.declarationOf(callee as Node);
      const helper = assignedValue(declaration) ?? declaration;
      const calls = helper && is(helper, ...FUNCTIONS) ? findKinds(helper, 'call_expression') : [];
      const own = read(
        calls.find((call) => /^(z|zod|joi|yup)\s*\.object$/i.test(field(call, 'function')?.text() ?? '')),
      );
      return own && merged(own, read(given[0]) ?? {});
    }
    const base = read(callee);
    const method = field(callee, 'property')?.text() ?? '';
    if (!base) return undefined;
    if (/^(object|strictObject|looseObject|extend|merge|keys|shape)$/.test(method))
      return { ...merged(base, read(given[0]) ?? {}), type: 'object' };
    if (/^(array|items|of)$/.test(method))
      return { optional: !!base.optional, type: 'array', items: read(given[0]) ?? base };
    if (/^(enum|literal|valid|oneOf)$/.test(method))
      return {
        ...base,
        enum: given.flatMap((each) => findKinds(each, 'string_fragment')).map((each) => each.text()),
      };
    if (method === 'union') return { ...read(partsOf(given[0])[0]), ...base };
    if (method === 'partial') return { ...base, required: [] };
    const bound = Number(given[0]?.text());
    if (/^(min|max)$/.test(method) && Number.isFinite(bound))
      return { ...base, [`${method}imum`]: bound, [`${method}Length`]: bound };
    return { ...base, ...TYPES.get(method) };
  }

  private declarationOf(name: Node): Node | undefined {
    const binding = resolve(name);
    const isRequired = /^require\(/.test(assignedValue(binding?.declaration)?.text() ?? '');
    if (binding?.kind === 'import' || isRequired) return this.exported.get(name.text());
    // `const { body } = parse(schema)` is not the schema.
    return is(field(binding?.declaration, 'name'), 'identifier') ? binding?.declaration : undefined;
  }
}

/** The value that a declaration or an assignment gives to its name. */
const assignedValue = (node: Node | undefined) => field(node, 'value') ?? field(node, 'right');

const merged = (a: SchemaObject, b: SchemaObject): SchemaObject => ({
  ...a,
  properties: { ...partOf(a.properties), ...partOf(b.properties) },
  required: [...jsonList(a.required), ...jsonList(b.required)] as Json[],
});
