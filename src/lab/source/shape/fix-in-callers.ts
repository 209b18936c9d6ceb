// Makes a right fix that leaves the faulty function as it is: its callers call a sound one in its place.
import { changedPaths, sortedFiles, wholeWordPattern, type Tree } from '../../core/index.ts';
import { replaceNode, type TextEdit } from './edit.ts';
import { withEdits } from './plant.ts';
import { identifiersIn } from './scope.ts';
import type { Site } from './sites.ts';
import { endOf, field, is, isField, parentOf, partsOf, sourceIn, startOf, type Node } from './syntax.ts';

const declarationIn = (statement: Node) => field(statement, 'declaration') ?? statement;
const isCalledOrImported = (use: Node) =>
  (is(parentOf(use), 'call_expression') && isField(use, 'function')) ||
  (is(parentOf(use), 'import_specifier') && !field(parentOf(use), 'alias'));

/**
 * Returns undefined unless the site lies in a top-level function that is only ever called or imported by its name, and
 * that no test names. The bug must change nothing outside that function.
 */
export function fixInCallers(
  clean: Tree,
  buggy: Tree,
  site: Site,
  isSource: (path: string) => boolean,
): Tree | undefined {
  const [right, wrong] = [sourceIn(clean, site.file), sourceIn(buggy, site.file)];
  const statement = partsOf(right?.root).find(
    (node) => startOf(node) <= site.start && site.end <= endOf(node),
  );
  const nameNode = statement && field(declarationIn(statement), 'name');
  if (!right || !wrong || !statement || !nameNode || changedPaths(clean, buggy).length > 1) return undefined;
  if (!is(declarationIn(statement), 'function_declaration') || /^export default/.test(statement.text()))
    return undefined;
  const [before, after] = [right.text.slice(0, startOf(statement)), right.text.slice(endOf(statement))];
  if (!wrong.text.startsWith(before) || !wrong.text.endsWith(after)) return undefined;
  const faulty = wrong.text.slice(before.length, wrong.text.length - after.length);

  const [name, sound] = [nameNode.text(), `${nameNode.text()}Properly`];
  const named = new RegExp(wholeWordPattern(name), 'g');
  let fixed: Tree | undefined = clean;
  for (const [path, { bytes }] of sortedFiles(clean)) {
    if (!/\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/.test(path)) continue;
    const mentions = String(bytes).match(named)?.length;
    if (!mentions) continue;
    const source = isSource(path) ? sourceIn(clean, path) : undefined;
    const uses = source ? identifiersIn(source.root, name) : [];
    const isOwn = path === site.file;
    const isImported = uses.some((use) => is(parentOf(use), 'import_specifier'));
    const isPlain = (use: Node) => isCalledOrImported(use) || (isOwn && startOf(use) === startOf(nameNode));
    if (uses.length !== mentions || !uses.every(isPlain) || isOwn === isImported) return undefined;
    const edits: TextEdit[] = uses.map((use) => replaceNode(use, sound));
    // A compiler may refuse a function that nothing uses.
    const kept = is(statement, 'export_statement') ? faulty : `${faulty}\nvoid ${name};`;
    if (isOwn) edits.push({ start: endOf(statement), end: endOf(statement), text: `\n\n${kept}` });
    fixed &&= withEdits(fixed, path, edits);
  }
  const declarations = sortedFiles(clean).filter(([, { bytes }]) =>
    new RegExp(`(?:function|const|let|as) ${name}\\b`).test(String(bytes)),
  );
  return declarations.length === 1 ? fixed : undefined;
}
