// How checks and reports speak of requests and replies.
import {
  Flow,
  formOf,
  Fresh,
  inputsOf,
  isIdSegment,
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
import type { MadeCheck } from './check.ts';

const TAKEN =
  /^(request|setTimeout|reply|page|before|after|whole|paged|watched|count|writing|sleep|follow|watch|crawl|inflict|eventually|eval|yield|await|super|throw|typeof|instanceof|debugger|continue|else|finally|while|extends|implements|protected|body|lines|json|test|expect|item|class|case|default|export|import|new|delete|package|function|switch|var|let|const|do|in|for|if|this|with|enum|public|private|static|interface|return|try|catch|void|break|null|true|false|\d.*|)$/;

/** A variable's name for the reply of each step that a later one uses: `project`, `task`, `task2`. */
export function namesOf(script: Script): Map<number, string> {
  const used = new Set(
    script.flatMap(inputsOf).flatMap(([, leaf]) => (leaf instanceof Flow ? leaf.step : [])),
  );
  const names = new Map<number, string>();
  for (const { id, path, capture } of script.filter((step) => used.has(step.id))) {
    const noun = (path.findLast((segment) => !isIdSegment(segment)) ?? '') as string;
    const word = noun
      .replace(/ies$/, 'y')
      .replace(/(?<!s)s$/, '')
      .replace(/\W+(\w?)/g, (_, next: string) => next.toUpperCase());
    const stem = capture ? (capture.from === 'mail' ? 'mail' : 'csrf') : TAKEN.test(word) ? 'created' : word;
    let name = stem;
    for (let count = 2; [...names.values()].includes(name); count++) name = `${stem}${count}`;
    names.set(id, name);
  }
  return names;
}

const dotted = (path: Path) =>
  path
    .map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`))
    .join('')
    .replace(/^\./, '');

function plain({ script, run }: MadeCheck, leaf: Leaf): Leaf {
  if (leaf instanceof Fresh) return leaf.numbered(run);
  return leaf instanceof Flow
    ? `${leaf.prefix}<${namesOf(script).get(leaf.step)} ${dotted(leaf.path)}>`
    : leaf;
}

/** `GET /api/tasks?project=<project id>&q=Plan`, cut to a length if one is given. */
export function requestLine(
  check: MadeCheck,
  { method, path, query, tail = '' }: Step,
  most = Infinity,
): string {
  const part = (leaf: Leaf) =>
    leaf instanceof Flow
      ? leafText(plain(check, leaf))
      : leafText(plain(check, leaf)).replace(/[^\p{L}\p{N}_.~,:@=!*'()$-]/gu, encodeURIComponent);
  const search = Object.entries(query).map(
    ([name, leaf]) => `${part(name)}=${part(leaf).replaceAll('%2F', '/')}`,
  );
  const line = [
    ...`${method} /${path.map(part).join('/')}${tail}${search.length ? '?' : ''}${search.join('&')}`,
  ];
  return line.length > most ? `${line.slice(0, most - 1).join('')}…` : line.join('');
}

/** The request line, headers and body. */
export function requestText(check: MadeCheck, step: Step): string {
  if (step.capture?.from === 'mail') return `Mail to ${leafText(plain(check, step.query.to ?? null))}`;
  const headers = Object.entries(step.headers).map(
    ([name, leaf]) => `${name}: ${leafText(plain(check, leaf))}`,
  );
  if (step.isForm) {
    const form = formOf(mapInputs(step, (leaf) => plain(check, leaf))).replace(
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
      : JSON.stringify(mapLeaves(step.body, (leaf) => plain(check, leaf))).replace(
          /"(<\w+ [\w.[\]]+>)"/g,
          '$1',
        );
  return [requestLine(check, step), ...headers, body].flat().join('\n');
}

/** `the status`, ``the `title` values of `items` ``. Bare words have no backticks. */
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
