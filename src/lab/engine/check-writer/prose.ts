// Describes requests and parts of replies in words, for the titles of checks, for reports and for findings.
import {
  Flow,
  formOf,
  Fresh,
  leafText,
  mapInputs,
  mapLeaves,
  WINDOW,
  type Leaf,
  type Path,
  type Script,
  type Step,
  type View,
} from '../../source/index.ts';
import { replyNames } from './reply-names.ts';

/** A script as one check sends it. */
interface ScriptRun {
  script: Script;
  /** The number that is added to its unique texts. */
  run: number;
  /** The names of its replies, if they are not those that `replyNames` gives by default. */
  names?: Map<number, string>;
}

const dotted = (path: Path) =>
  path
    .map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`))
    .join('')
    .replace(/^\./, '');

/** Numbers a unique text, and shows a value from a reply as `<project id>`. */
function readable({ script, run, names }: ScriptRun, leaf: Leaf): Leaf {
  if (leaf instanceof Fresh) return leaf.numbered(run);
  return leaf instanceof Flow
    ? `${leaf.prefix}<${(names ?? replyNames(script)).get(leaf.step)} ${dotted(leaf.path)}>`
    : leaf;
}

/** `GET /api/tasks?project=<project id>&q=Plan`, cut to a length if one is given. */
export function requestLine(
  check: ScriptRun,
  { method, path, query, tail = '' }: Step,
  maxLength = Infinity,
): string {
  const part = (leaf: Leaf) =>
    leaf instanceof Flow
      ? leafText(readable(check, leaf))
      : leafText(readable(check, leaf)).replace(/[^\p{L}\p{N}_.~,:@=!*'()$-]/gu, encodeURIComponent);
  const search = Object.entries(query).map(
    ([name, leaf]) => `${part(name)}=${part(leaf).replaceAll('%2F', '/')}`,
  );
  const line = [
    ...`${method} /${path.map(part).join('/')}${tail}${search.length ? '?' : ''}${search.join('&')}`,
  ];
  return line.length > maxLength ? `${line.slice(0, maxLength - 1).join('')}…` : line.join('');
}

/** The request line, headers and body. */
export function requestText(check: ScriptRun, step: Step): string {
  if (step.capture?.from === 'mail') return `Mail to ${leafText(readable(check, step.query.to ?? null))}`;
  const headers = Object.entries(step.headers).map(
    ([name, leaf]) => `${name}: ${leafText(readable(check, leaf))}`,
  );
  if (step.isForm) {
    const form = formOf(mapInputs(step, (leaf) => readable(check, leaf))).replace(
      /%3C(\w+)\+(.+?)%3E/g,
      '<$1 $2>',
    );
    return [
      requestLine(check, step),
      ...headers,
      'content-type: application/x-www-form-urlencoded',
      form,
    ].join('\n');
  }
  const body =
    step.raw !== undefined || step.body === undefined
      ? (step.raw ?? [])
      : JSON.stringify(mapLeaves(step.body, (leaf) => readable(check, leaf))).replace(
          /"(<\w+ [\w.[\]]+>)"/g,
          '$1',
        );
  return [requestLine(check, step), ...headers, body].flat().join('\n');
}

/** `the status`, ``the `title` values of `items` ``. With `bare`, there are no backticks. */
export function viewWords(view: View, bare = false): string {
  const named = (path: Path) => (bare ? dotted(path) : `\`${dotted(path)}\``);
  if (view.kind === 'status') return 'the status';
  if (view.kind === 'line')
    return `${view.cell === undefined ? '' : `column ${view.cell + 1} of `}line ${view.line + 1}`;
  if (view.kind === 'value') return view.path.length ? named(view.path) : 'the body';
  if (view.kind !== 'column') return `the number of ${view.path.length ? named(view.path) : 'items'}`;
  const list = view.path.length ? named(view.path) : 'the items';
  const some = view.from === undefined ? list : `${list} ${view.from + 1} to ${view.from + WINDOW}`;
  return view.member.length ? `the ${named(view.member)} values of ${some}` : some;
}
