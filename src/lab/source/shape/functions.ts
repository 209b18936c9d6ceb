// The functions of a file, and which of them an edit changes.
import { regexLiteral } from '../../core/index.ts';
import {
  countSyntaxErrors,
  endOf,
  field,
  findKinds,
  FUNCTIONS,
  is,
  partsOf,
  startOf,
  type Node,
  type ParsedFile,
} from './syntax.ts';

/** The body of each function in a file, in the order of the text. */
export const functionBodies = ({ root }: ParsedFile): Node[] =>
  findKinds(root, ...FUNCTIONS)
    .flatMap((node) => field(node, 'body') ?? [])
    .sort((a, b) => startOf(a) - startOf(b) || endOf(b) - endOf(a));

interface Range {
  start: number;
  end: number;
}

/** A function's body, or a file's top level. */
interface Unit extends Range {
  /** Its text, less the bodies of the functions in it. */
  ownText: string;
  inner: Unit[];
}

/** A top-level declaration that runs no code: an imported name, or a function that is not exported. */
interface Binding extends Range {
  name: string;
  /** Equal for the same binding in two versions of a file. */
  key: string;
}

const rangeOf = (node: Node): Range => ({ start: startOf(node), end: endOf(node) });

function bindingsOf({ root }: ParsedFile): Binding[] {
  return partsOf(root).flatMap((statement) => {
    if (is(statement, 'function_declaration')) {
      const name = field(statement, 'name')?.text() ?? '';
      return { ...rangeOf(statement), name, key: name };
    }
    if (!is(statement, 'import_statement')) return [];
    return findKinds(statement, 'import_specifier').map((specifier) => ({
      ...rangeOf(specifier),
      name: (field(specifier, 'alias') ?? field(specifier, 'name'))?.text() ?? '',
      key: `${specifier.text()} from ${field(statement, 'source')?.text()}`,
    }));
  });
}

/** The file's units, without the bindings in `omitted`. */
function topLevel(file: ParsedFile, omitted: Binding[]): Unit {
  const { text, root } = file;
  const isOmitted = ({ start, end }: Range) => omitted.some((each) => each.start <= start && end <= each.end);
  const bodies = functionBodies(file)
    .map(rangeOf)
    .filter((body) => !isOmitted(body));

  function unitAt({ start, end }: Range, cut: Range[] = []): Unit {
    const inner: Unit[] = [];
    for (let body; (body = bodies[0]) && body.start < end;) {
      bodies.shift();
      inner.push(unitAt(body));
    }
    let [ownText, from] = ['', start];
    for (const gap of [...inner, ...cut].sort((a, b) => a.start - b.start)) {
      ownText += text.slice(from, gap.start) + ('inner' in gap ? '\0' : '');
      from = gap.end;
    }
    return { start, end, inner, ownText: (ownText + text.slice(from, end)).trimEnd() };
  }

  // A list of imported names is cut whole, and a function with the white space after it. The names that both versions
  // import are the same by their keys.
  const lists = findKinds(root, 'named_imports').map(rangeOf);
  const functions = omitted
    .filter(({ key, name }) => key === name)
    .map(({ start, end }) => ({ start, end: text.length - text.slice(end).trimStart().length }));
  return unitAt({ start: 0, end: text.length }, [...lists, ...functions]);
}

/**
 * Returns where the bodies start, in `before`, of the functions that may act differently in `after`. Code that enters
 * none of them runs as it did. Returns undefined if the edit may change what the file does as it loads.
 */
export function changedFunctions(before: ParsedFile, after: ParsedFile): number[] | undefined {
  if (countSyntaxErrors(before) || countSyntaxErrors(after)) return undefined;
  const [old, now] = [bindingsOf(before), bindingsOf(after)];
  const onlyIn = (some: Binding[], others: Binding[]) =>
    some.filter(({ key }) => !others.some((other) => other.key === key));
  const [removed, added] = [onlyIn(old, now), onlyIn(now, old)];
  // Such a name has another meaning now, even in code whose text is the same.
  const rebound = [...removed, ...added].map(
    ({ name }) => new RegExp(`(?<![\\w$])${regexLiteral(name)}(?![\\w$])`),
  );
  const differs = (a: Unit, b?: Unit) =>
    a.ownText !== b?.ownText || rebound.some((name) => name.test(a.ownText));
  const changedIn = (a: Unit, b?: Unit): number[] =>
    differs(a, b) ? [a.start] : a.inner.flatMap((unit, index) => changedIn(unit, b?.inner[index]));

  const [oldTop, newTop] = [topLevel(before, removed), topLevel(after, added)];
  return differs(oldTop, newTop) ? undefined : changedIn(oldTop, newTop);
}
