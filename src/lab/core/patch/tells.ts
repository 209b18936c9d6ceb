import type { Tree } from '../tree/tree.ts';
import { fileChanges, withoutWhitespace, type FileChange } from './changes.ts';
import { readCode, wholeWordPattern, type ScannedBinding, type ScannedCode } from './code.ts';

/** A trace of planting: its line, counted from 0, and the warning's sentence after the location. */
type Tell = [line: number, sentence: string];

const NEW_COMMENT = 'has a comment that the bug added or changed; take that change out';
const MENTIONS_BUG = /\b(bug(gy)?|intentional(ly)?|deliberate(ly)?|on purpose|planted|injected)\b/i;
const CONSTANT = '(?:true|false|True|False)';
const DEAD_BRANCH = new RegExp(
  [
    String.raw`\b(?:el)?if\s*\(?\s*!?(?:${CONSTANT}|[01])\s*[):]`,
    String.raw`\bwhile\s*\(?\s*(?:false|False|0)\s*[):]`,
    String.raw`(?:&&|\band)\s*(?:false|False)\b(?!\s*[=!]=)`,
    String.raw`(?:\|\||\bor)\s*(?:true|True)\b(?!\s*[=!]=)`,
    String.raw`(?:\(|\bif|\breturn|\s=)\s*${CONSTANT}\s*(?:&&|\|\||\?|and\b|or\b)`,
  ].join('|'),
);

/** Warnings about what planting left behind, by which an agent could find the bug without understanding it. */
export const findTells = (clean: Tree, buggy: Tree): string[] => collectTells(clean, buggy, false);

/** Only the most obvious traces: comments and dead branches. */
export const findPlainTells = (clean: Tree, buggy: Tree): string[] => collectTells(clean, buggy, true);

function collectTells(clean: Tree, buggy: Tree, onlyObvious: boolean): string[] {
  return fileChanges(clean, buggy).flatMap((change) => {
    const { path, before, after } = change;
    if (after === '') return [];
    const [old, current] = [readCode(path, before), readCode(path, after)];
    const tells =
      old && current
        ? [...comments(change, old, current), ...deadBranches(change, old, current)]
        : markupComments(change);
    if (!onlyObvious) {
      if (old && current) tells.push(...unused(change, old, current));
      tells.push(...formatting(change), ...lineEnds(clean.get(path)?.bytes, buggy.get(path)?.bytes));
    }
    return tells.sort(([a], [b]) => a - b).map(([line, sentence]) => `${path}:${line + 1} ${sentence}.`);
  });
}

const addedLines = ({ blocks }: FileChange): [number, string][] =>
  blocks.flatMap(({ newAt, added }) => added.map((text, index): [number, string] => [newAt + index, text]));

function comments({ before }: FileChange, old: ScannedCode, current: ScannedCode): Tell[] {
  const known = new Set(old.comments.map(({ text }) => withoutWhitespace(text)));
  // Comments are normal in a new file, unless they mention the bug.
  return current.comments
    .filter(({ text }) => (before === '' ? MENTIONS_BUG.test(text) : !known.has(withoutWhitespace(text))))
    .filter(({ line }, index, added) => added[index - 1]?.line !== line - 1)
    .map(({ line }) => [line, NEW_COMMENT]);
}

/** New comments in pages, styles and SQL, which `readCode` does not read. */
function markupComments(change: FileChange): Tell[] {
  if (!/\.(html?|css|scss|sql|ejs|hbs|vue|svelte|astro)$/.test(change.path)) return [];
  const commentIn = (line: string) => /(?:<!--|(?:^|\s)(?:\/\*|\/\/|-- )).*/.exec(line)?.[0].trim() ?? '';
  return addedLines(change)
    .filter(
      ([, text]) => !change.before.includes(commentIn(text)) && (change.before || MENTIONS_BUG.test(text)),
    )
    .map(([line]) => [line, NEW_COMMENT]);
}

function deadBranches(change: FileChange, old: ScannedCode, current: ScannedCode): Tell[] {
  const known = new Set(old.bare.split('\n').map(withoutWhitespace));
  const lines = current.bare.split('\n');
  return addedLines(change).flatMap(([line]): Tell[] => {
    const text = lines[line] ?? '';
    return DEAD_BRANCH.test(text) && !known.has(withoutWhitespace(text))
      ? [[line, 'has a condition with a constant in it; delete the dead branch instead']]
      : [];
  });
}

function unused({ blocks }: FileChange, old: ScannedCode, current: ScannedCode): Tell[] {
  const removed = blocks.flatMap((block) => block.removed).join('\n');
  const added = blocks.flatMap((block) => block.added).join('\n');
  const isUnused = (each: ScannedBinding) => (!each.shared || each.kind === 'parameter') && !each.used;
  const matters = ({ name, kind }: ScannedBinding) =>
    !/^(?:_|self$|cls$)/.test(name) &&
    new RegExp(wholeWordPattern(name)).test(kind === 'parameter' ? removed : `${removed}\n${added}`);
  const unusedNamed = (code: ScannedCode, name: string) =>
    code.bindings.filter((each) => each.name === name && isUnused(each));
  const touched = ({ kind, line, lastLine }: ScannedBinding) =>
    kind !== 'parameter' ||
    blocks.some(({ newAt, added }) => newAt + added.length > line && newAt <= lastLine + 1);
  return current.bindings
    .filter((each) => matters(each) && touched(each) && isUnused(each))
    .filter(({ name }) => unusedNamed(current, name).length > unusedNamed(old, name).length)
    .map(({ line, kind, name }) => [
      line,
      `has the ${kind} ${name}, which the bug left unused; remove it or use it`,
    ]);
}

function formatting(change: FileChange): Tell[] {
  const { before, after } = change;
  const conventions: [violation: RegExp, applies: boolean, sentence: string][] = [
    [/[ \t]$/, true, 'ends with a space or a tab; remove it'],
    [/^ *\t/, /^ {2}/m.test(before), 'is indented with a tab in a file that uses spaces; use spaces'],
    [/^ {2}/, /^\t/m.test(before), 'is indented with spaces in a file that uses tabs; use tabs'],
  ];
  const tells = conventions.flatMap(([violation, applies, sentence]): Tell[] => {
    if (!applies || before.split('\n').some((line) => violation.test(line))) return [];
    const first = addedLines(change).find(([, text]) => violation.test(text));
    return first ? [[first[0], sentence]] : [];
  });
  if (before.endsWith('\n') && !after.endsWith('\n')) {
    tells.push([after.split('\n').length - 1, 'has lost the last newline of the file; put it back']);
  }
  return tells;
}

function lineEnds(before: Buffer | undefined, after: Buffer | undefined): Tell[] {
  const endsOf = (bytes?: Buffer) => bytes?.toString('latin1').match(/\r?\n/g) ?? [];
  const known = new Set(endsOf(before));
  const line = known.size === 0 ? -1 : endsOf(after).findIndex((end) => !known.has(end));
  const usual = known.has('\n') ? 'LF' : 'CRLF';
  return line < 0
    ? []
    : [[line, `has a line end that the clean file does not use; save the file with ${usual}`]];
}
