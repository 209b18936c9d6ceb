import { field, FUNCTIONS, is, operatorOf, partsOf, type Node } from './syntax.ts';

const PURE_CALL = new RegExp(
  String.raw`^(?:Math\.\w+|Number(?:\.\w+)?|String|Boolean|parse(?:Int|Float)|Date(?:\.\w+)?|Set|Map|RegExp|Array\.(?:isArray|from)|Object\.(?:keys|values|entries))$` +
    String.raw`|\.(?:trim\w*|to(?:Lower|Upper)Case|toString|split|slice|join|includes|(?:starts|ends)With|indexOf|has|replace(?:All)?|getTime|map|filter|some|every|find)$` +
    String.raw`|\b(?:req|request)\.(?:valid|param|query|header|get)$|\b(?:searchParams|headers)\.get$`,
);

/**
 * Whether the code is known to have no side effects, so that it may be removed or moved. Calls to the app's own
 * functions might have some.
 */
export function isPure(node?: Node): boolean {
  if (!node || is(node, ...FUNCTIONS)) return true;
  if (/^(?:await|yield|update|(?:augmented_)?assignment)_expression$/.test(String(node.kind()))) return false;
  if (operatorOf(node) === 'delete') return false;
  if (is(node, 'call_expression', 'new_expression')) {
    if (!PURE_CALL.test((field(node, 'function') ?? field(node, 'constructor'))?.text() ?? '')) return false;
    if (!partsOf(field(node, 'arguments')).every((each) => isPure(field(each, 'body')))) return false;
  }
  return partsOf(node).every(isPure);
}
