import { posix } from 'node:path';
import { filterTree, type Tree } from '../tree/tree.ts';
import { decodeText } from '../util/decode.ts';
import { fileChanges, squeeze, type FileChange } from './changes.ts';
import { readCode, word, type ScannedBinding } from './code.ts';

export interface LeakContext {
  clean: Tree;
  buggy: Tree;
  checks: Tree;
}

/** What a report or a title gives away of the cause, as phrases that follow "the report". */
export function findLeaks(text: string, { clean, buggy, checks }: LeakContext): string[] {
  const checksText = textOf(checks);
  const publicText = `${textOf(filterTree(buggy, (path) => /\.(?:md|mdx|markdown)$/i.test(path)))}\n${checksText}`;
  const leaks = fileChanges(clean, buggy).flatMap((change) => [
    ...(namesFile(text, change.path, checksText) ? [`names the changed file ${change.path}`] : []),
    ...quotedLines(text, change).map((line) => `quotes the changed line \`${line}\``),
    ...privateNames(change)
      .filter((name) => mentions(text, name) && !new RegExp(word(name)).test(publicText))
      .map((name) => `names ${name} from the changed code`),
  ]);
  return [...new Set(leaks)];
}

const textOf = (tree: Tree) => [...tree.values()].map((file) => decodeText(file.bytes)).join('\n');

function namesFile(text: string, path: string, checksText: string): boolean {
  const has = (name: string, within = text.replaceAll('\\', '/')) =>
    new RegExp(`(?<![.-])${word(name)}(?!-|\\.\\w)`).test(within);
  const name = posix.basename(path);
  if (name !== path && /\.\w+$/.test(name) && has(path)) return true;
  if (!/\.\w+$/.test(name)) return name !== path && new RegExp(`(?<!/)${word(path)}`).test(text);
  // A page, or a file that the checks fetch, has its name in an address that users see.
  const served = /\.html?$/.test(name) || has(name, addressesIn(checksText));
  return !served && has(name);
}

const addressesIn = (code: string) => code.match(/(?<=['"`])\/[^'"`\s]*/g)?.join('\n') ?? '';

const SQL = /\b(?:SELECT|WHERE|ORDER BY|GROUP BY|JOIN|LIMIT|UPDATE|INSERT INTO|DELETE FROM)\b/;
const CODE = /[\w\])][([]|=|&&|\|\||\w [*+<>%] \w|^(?:return|await|throw|raise|if|\/\/|#) /;

/** The changed lines that the text holds. A line that a user could see, such as a message, is not code. */
export function quotedLines(text: string, { blocks }: FileChange): string[] {
  const squeezed = squeeze(text);
  return blocks
    .flatMap(({ removed, added }) => [...removed, ...added])
    .map((line) => line.trim().replace(/ ?[;,{:]$/, ''))
    .filter((line) => squeeze(line).length >= 15 && squeezed.includes(squeeze(line)))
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
      .filter((each) => encloses(each) || new RegExp(word(each.name)).test(changed))
      .filter((each) => !mayBeInApi(each, path, text, code.bare))
      .map(({ name }) => name);
  });
}

/** A name that is also a route, a key or a word in a string may be what users send and get back. */
function mayBeInApi(
  { name, kind, shared }: ScannedBinding,
  path: string,
  text: string,
  bare: string,
): boolean {
  const alone = word(name);
  if (kind === 'function') return new RegExp(`['"\`]/[^'"\`\\s]{0,200}${alone}`).test(text);
  if (kind === 'parameter' && shared) return true;
  const inString = new RegExp(`['"\`?&:<]${alone}|/\\{${alone}`);
  const asKey = new RegExp(`(?<!\\$)\\{(?:[^{}();]{0,500},)?\\s*${alone}\\s*[,:}=]`);
  const asProperty = new RegExp(`[^.]\\.${alone}`);
  return inString.test(text) || asProperty.test(bare) || (!path.endsWith('.py') && asKey.test(bare));
}

/** Whether the text has the name other than in a route, a query string or a JSON key. */
const mentions = (text: string, name: string): boolean =>
  new RegExp(`(?<![/?&]|/[:{])${word(name)}(?!"\\s*:|=)`).test(text);
