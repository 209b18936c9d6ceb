// Finds a site's range. The walk screens many sites in one build, by replacing each range with a switch between the
// clean and the wrong code.
import { isCondition, type TextEdit } from './edit.ts';
import {
  childrenOf,
  endOf,
  EXPRESSIONS,
  field,
  is,
  isField,
  kindOf,
  memoizeOnKey,
  nodeAround,
  operatorOf,
  parentOf,
  partBefore,
  partsOf,
  selfAndAncestors,
  startOf,
  type Node,
} from './syntax.ts';

const CHAIN = ['member_expression', 'subscript_expression', 'call_expression', 'non_null_expression'];
const WRAPPERS = ['parenthesized_expression', 'non_null_expression', 'as_expression', 'satisfies_expression'];

/** The kinds of parent that accept any expression: in any position (`true`), or only in the named field. */
const EXPRESSION_PARENTS = new Map<string, string | true>([
  ...`arguments array spread_element return_statement throw_statement expression_statement binary_expression
    ternary_expression await_expression yield_expression template_substitution jsx_expression new_expression
    sequence_expression computed_property_name subscript_expression unary_expression ${WRAPPERS.join(' ')}`
    .split(/\s+/)
    .map((kind): [string, true] => [kind, true]),
  ...Object.entries({
    pair: 'value',
    variable_declarator: 'value',
    required_parameter: 'value',
    public_field_definition: 'value',
    export_statement: 'value',
    switch_case: 'value',
    arrow_function: 'body',
    assignment_expression: 'right',
    augmented_assignment_expression: 'right',
    assignment_pattern: 'right',
    object_assignment_pattern: 'right',
    for_in_statement: 'right',
    for_statement: 'condition',
    member_expression: 'object',
    call_expression: 'function',
  }),
]);

/**
 * Returns the smallest expression or block around a change that can be replaced with a switch without other effects.
 */
export function rangeAround(root: Node, { start, end, text }: TextEdit): Node | undefined {
  // A node that the edit removes entirely cannot be the range.
  const outlivesEdit = (node: Node) => text !== '' || startOf(node) < start;
  return selfAndAncestors(nodeAround(root, start, end))
    .filter(outlivesEdit)
    .find((node) =>
      is(node, 'statement_block')
        ? canSwitchBlock(node)
        : is(node, ...EXPRESSIONS) && canSwitchExpression(node),
    );
}

function canSwitchBlock(block: Node): boolean {
  const [first] = partsOf(block);
  if (is(first, 'expression_statement') && is(partsOf(first)[0], 'string')) return false;
  if (is(parentOf(block), 'internal_module', 'module', 'ambient_declaration')) return false;
  return !(field(parentOf(block), 'name')?.text() === 'constructor' && /\bsuper\s*\(/.test(block.text()));
}

function canSwitchExpression(node: Node): boolean {
  const parent = parentOf(node);
  const allowedField = EXPRESSION_PARENTS.get(kindOf(parent));
  if (
    !parent ||
    !allowedField ||
    (allowedField !== true && !isField(node, allowedField)) ||
    isCondition(node)
  )
    return false;
  const around = selfAndAncestors(node);
  if (
    around.some(
      (each) =>
        /^type_|_type$|^enum_|^decorator$|^jsx_(?:open|clos)ing_element$/.test(kindOf(each)) &&
        !inAttribute(around, each),
    )
  )
    return false;
  if (is(parent, 'expression_statement') && is(node, 'string')) return false;
  if (is(parent, 'as_expression') && parent.text().endsWith('const')) return false;
  // Bundlers need to see a module's name literally.
  if (
    is(parent, 'arguments') &&
    /^(?:require|import)$/.test(field(parentOf(parent), 'function')?.text() ?? '')
  )
    return false;
  if (is(parent, ...CHAIN) && startOf(parent) === startOf(node) && isOptionalChain(node)) return false;
  return !isReference(node) && !followsOpenStatement(around);
}

const inAttribute = (around: Node[], outer: Node) =>
  kindOf(outer).startsWith('jsx_') &&
  around.some((each) => is(each, 'jsx_expression') && startOf(each) > startOf(outer));

function isOptionalChain(node?: Node): boolean {
  if (!node || !is(node, ...CHAIN)) return false;
  return (
    childrenOf(node).some((child) => endOf(child) - startOf(child) === 2 && child.text() === '?.') ||
    isOptionalChain(partsOf(node)[0])
  );
}

/**
 * Whether the node is used as a reference and not just a value: it is assigned to, deleted, passed to `typeof`, or
 * gives a call its `this`.
 */
function isReference(node: Node): boolean {
  let [inner, outer] = [node, node];
  while (is(inner, ...WRAPPERS)) inner = partsOf(inner)[0] as Node;
  while (is(parentOf(outer), ...WRAPPERS)) outer = parentOf(outer) as Node;
  if (!is(inner, 'identifier', 'member_expression', 'subscript_expression')) return false;
  const parent = parentOf(outer);
  return (
    is(parent, 'update_expression') ||
    isField(outer, 'function') ||
    (isField(outer, 'left') && !is(parent, 'binary_expression')) ||
    (is(parent, 'unary_expression') && /^(?:delete|typeof)$/.test(operatorOf(parent)))
  );
}

const endsWithSemicolon = memoizeOnKey((node: Node) => node.text().endsWith(';'));

/** After a statement with no semicolon, the switch's opening parenthesis would be parsed as a call. */
function followsOpenStatement(around: Node[]): boolean {
  const statement = around.find((each) => is(each, 'expression_statement'));
  if (!statement || startOf(statement) !== startOf(around[0] as Node)) return false;
  if (!is(parentOf(statement), 'program', 'statement_block', 'switch_case', 'switch_default')) return false;
  const before = partBefore(parentOf(statement), startOf(statement));
  return !!before && !endsWithSemicolon(before);
}
