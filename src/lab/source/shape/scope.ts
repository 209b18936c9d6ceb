import {
  field,
  FUNCTIONS,
  is,
  isField,
  kindOf,
  memoizeOnKey,
  parentOf,
  partsOf,
  same,
  selfAndAncestors,
  type Node,
} from './syntax.ts';

export interface Binding {
  name: string;
  kind: 'import' | 'function' | 'variable' | 'parameter';
  /** The name where it is declared. */
  node: Node;
  /** Its declarator, function, parameter, loop or import statement. */
  declaration: Node;
  scope: Node;
}

const NAMES = [
  'identifier',
  'type_identifier',
  'shorthand_property_identifier',
  'shorthand_property_identifier_pattern',
];

/** The names that a pattern or an import binds. */
function boundNames(node?: Node): Node[] {
  if (!node) return [];
  if (is(node, ...NAMES)) return [node];
  switch (kindOf(node)) {
    case 'required_parameter':
    case 'optional_parameter':
      return boundNames(field(node, 'pattern'));
    case 'assignment_pattern':
    case 'object_assignment_pattern':
      return boundNames(field(node, 'left'));
    case 'pair_pattern':
      return boundNames(field(node, 'value'));
    case 'import_specifier':
      return boundNames(field(node, 'alias') ?? field(node, 'name'));
    default:
      return /_pattern$|import/.test(kindOf(node)) ? partsOf(node).flatMap(boundNames) : [];
  }
}

export const parametersOf = (fn: Node): readonly Node[] => {
  const only = field(fn, 'parameter');
  return only ? [only] : partsOf(field(fn, 'parameters'));
};

/** Returns the bindings that a node declares for the code inside it. A `var` is treated as block-scoped. */
export function bindingsOf(scope: Node): Binding[] {
  const of = (kind: Binding['kind'], declaration: Node, pattern?: Node) =>
    boundNames(pattern).map((node) => ({ name: node.text(), kind, node, declaration, scope }));

  function declaredBy(statement: Node): Binding[] {
    if (is(statement, 'export_statement', 'switch_case', 'switch_default'))
      return partsOf(statement).flatMap(declaredBy);
    if (is(statement, 'import_statement')) return of('import', statement, statement);
    if (is(statement, 'lexical_declaration', 'variable_declaration'))
      return partsOf(statement).flatMap((each) => of('variable', each, field(each, 'name')));
    return kindOf(statement).endsWith('_declaration')
      ? of('function', statement, field(statement, 'name'))
      : [];
  }

  const kind = kindOf(scope);
  if (FUNCTIONS.includes(kind)) return parametersOf(scope).flatMap((each) => of('parameter', each, each));
  if (kind === 'catch_clause') return of('variable', scope, field(scope, 'parameter'));
  if (kind === 'for_in_statement' && field(scope, 'kind')) return of('variable', scope, field(scope, 'left'));
  return ['program', 'statement_block', 'switch_body', 'for_statement'].includes(kind)
    ? partsOf(scope).flatMap(declaredBy)
    : [];
}

/** What a scope declares, by name. */
export const declaredIn = memoizeOnKey((scope: Node) => {
  const bindings = new Map<string, Binding>();
  for (const binding of bindingsOf(scope))
    if (!bindings.has(binding.name)) bindings.set(binding.name, binding);
  return bindings;
});

export function resolve(node: Node, name = node.text()): Binding | undefined {
  for (const scope of selfAndAncestors(node)) {
    const binding = declaredIn(scope).get(name);
    if (binding) return binding;
  }
  return undefined;
}

/** Returns every identifier in a node that could refer to a variable, or only those spelled `name`. */
export const identifiersIn = (node: Node, name?: string): Node[] =>
  (node.findAll({ rule: { any: NAMES.map((kind) => ({ kind })) } }) as Node[]).filter(
    (each) => name === undefined || each.text() === name,
  );

export const usesOf = ({ scope, name, node }: Binding): Node[] =>
  identifiersIn(scope, name).filter((use) => !same(use, node) && same(resolve(use)?.node, node));

export const isAssigned = (use: Node): boolean =>
  is(use, 'shorthand_property_identifier_pattern') ||
  is(parentOf(use), 'update_expression', 'array_pattern', 'pair_pattern') ||
  (/assignment_expression$|^for_in/.test(kindOf(parentOf(use))) && isField(use, 'left'));

export const isExported = ({ declaration }: Binding): boolean =>
  is(
    parentOf(is(declaration, 'variable_declarator') ? parentOf(declaration) : declaration),
    'export_statement',
  );
