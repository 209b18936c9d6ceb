import { posix } from 'node:path';
import { filterTree, type Tree } from '../tree/tree.ts';
import { decodeText } from '../util/decode.ts';
import { namedMechanisms } from './causes.ts';
import { fileChanges, withoutWhitespace, type FileChange } from './changes.ts';
import { readCode, wholeWordPattern, type ScannedBinding } from './code.ts';

export interface LeakContext {
  clean: Tree;
  buggy: Tree;
  checks: Tree;
}

/** Finds what a report or a title reveals about the bug's cause. Each result is a phrase that follows "the report". */
export function findLeaks(text: string, { clean, buggy, checks }: LeakContext): string[] {
  const checksText = allText(checks);
  const publicText = `${allText(filterTree(buggy, (path) => /\.(?:md|mdx|markdown)$/i.test(path)))}\n${checksText}`;
  const leaks = fileChanges(clean, buggy).flatMap((change) => [
    ...(namesFile(text, change.path, checksText) ? [`names the changed file ${change.path}`] : []),
    ...quotedLines(text, change).map((line) => `quotes the changed line \`${line}\``),
    ...namedMechanisms(text, change, addressesIn(checksText)).map((word) => `names the cause ("${word}")`),
    ...privateNames(change)
      .filter((name) => mentions(text, name) && !new RegExp(wholeWordPattern(name)).test(publicText))
      .map((name) => `names ${name} from the changed code`),
  ]);
  return [...new Set(leaks)];
}

const allText = (tree: Tree) => [...tree.values()].map((file) => decodeText(file.bytes)).join('\n');

function namesFile(text: string, path: string, checksText: string): boolean {
  const has = (name: string, within = text.replaceAll('\\', '/')) =>
    new RegExp(`(?<![.-])${wholeWordPattern(name)}(?!-|\\.\\w)`).test(within);
  const name = posix.basename(path);
  if (name !== path && /\.\w+$/.test(name) && has(path)) return true;
  if (!/\.\w+$/.test(name)) return name !== path && new RegExp(`(?<!/)${wholeWordPattern(path)}`).test(text);
  // A page, or a file that the checks fetch, has its name in an address that users see.
  const served = /\.html?$/.test(name) || has(name, addressesIn(checksText));
  return !served && has(name);
}

const addressesIn = (code: string) => code.match(/(?<=['"`])\/[^'"`\s]*/g)?.join('\n') ?? '';

const SQL = /\b(?:SELECT|WHERE|ORDER BY|GROUP BY|JOIN|LIMIT|UPDATE|INSERT INTO|DELETE FROM)\b/;
const CODE = /[\w\])][([]|=|&&|\|\||\w [*+<>%] \w|^(?:return|await|throw|raise|if|\/\/|#) /;

/** The changed lines of code that the text quotes. A line that a user could see, such as a message, does not count. */
export function quotedLines(text: string, { blocks }: FileChange): string[] {
  const squeezed = withoutWhitespace(text);
  return blocks
    .flatMap(({ removed, added }) => [...removed, ...added])
    .map((line) => line.trim().replace(/ ?[;,{:]$/, ''))
    .filter((line) => withoutWhitespace(line).length >= 15 && squeezed.includes(withoutWhitespace(line)))
    .filter((line) => SQL.test(line) || CODE.test(line.replace(/(['"`]).*?\1/g, '""')));
}

/** Code-like names that the file declares, and that are on a changed line or name a function around one. */
function privateNames({ path, before, after, blocks }: FileChange): string[] {
  const changed = blocks.flatMap(({ removed, added }) => [...removed, ...added]).join('\n');
  const sides = [
    { text: before, spans: blocks.map(({ oldAt, removed }) => ({ at: oldAt, count: removed.length })) },
    { text: after, spans: blocks.map(({ newAt, added }) => ({ at: newAt, count: added.length })) },
  ];
  return sides.flatMap(({ text, spans }) => {
    const code = readCode(path, text);
    if (!code) return [];
    const encloses = ({ kind, line, lastLine }: ScannedBinding) =>
      kind === 'function' && spans.some(({ at, count }) => count > 0 && at <= lastLine && at + count > line);
    return code.bindings
      .filter(({ name, kind }) => kind !== 'import' && /[a-z][A-Z]|[A-Za-z\d]_[A-Za-z]/.test(name))
      .filter((each) => encloses(each) || new RegExp(wholeWordPattern(each.name)).test(changed))
      .filter((each) => !mayBeInApi(each, path, text, code.bare))
      .map(({ name }) => name);
  });
}

/** Whether a name may be part of the app's public API, because it is also a route, a key or a word in a string. */
function mayBeInApi(
  { name, kind, shared }: ScannedBinding,
  path: string,
  text: string,
  bare: string,
): boolean {
  const alone = wholeWordPattern(name);
  if (kind === 'function') return new RegExp(`['"\`]/[^'"\`\\s]{0,200}${alone}`).test(text);
  if (kind === 'parameter' && shared) return true;
  const inString = new RegExp(`['"\`?&:<]${alone}|/\\{${alone}`);
  const asKey = new RegExp(`(?<!\\$)\\{(?:[^{}();]{0,500},)?\\s*${alone}\\s*[,:}=]`);
  const asProperty = new RegExp(`[^.]\\.${alone}`);
  return inString.test(text) || asProperty.test(bare) || (!path.endsWith('.py') && asKey.test(bare));
}

/** Whether the text has the name other than in a route, a query string or a JSON key. */
const mentions = (text: string, name: string): boolean =>
  new RegExp(`(?<![/?&]|/[:{])${wholeWordPattern(name)}(?!"\\s*:|=)`).test(text);
