// Finds the calls that declare tests, and rewrites them to declare a test several times. src/runner/trials.cts runs them.
import { treeFile, type Tree, type TreeFile } from '../../../core/index.ts';
import { unchecked } from '../../../engine/index.ts';
import { endOf, field, findKinds, is, partsOf, sourceIn, startOf, type Node } from '../../../source/index.ts';

const DECLARES_TEST = /^(it|test|specify)(\.(each|for)\b[^]*)?$/;
/** Tests that overlap in time cannot each have their own site. */
const RUNS_TOGETHER = /\bconcurren(t|cy)\b/;
const MARK = /bugwalk-(\d+)-(\d+)-\w+ /;

type Span = [start: number, end: number];

export interface TestCall {
  number: number;
  file: string;
  line: number;
  whole: Span;
  title: Span;
  body: Span;
}

/** One declaration of a test: with a site's bug on, or on clean code. */
export type TriedSite = number | null;

const spanOf = (node: Node): Span => [startOf(node), endOf(node)];

export function testCallsIn(tree: Tree, files: Iterable<string>): TestCall[] {
  const calls: TestCall[] = [];
  for (const file of files) {
    const source = sourceIn(tree, file);
    if (!source || RUNS_TOGETHER.test(source.text)) continue;
    let end = 0;
    for (const call of findKinds(source.root, 'call_expression')) {
      if (startOf(call) < end || !DECLARES_TEST.test(field(call, 'function')?.text() ?? '')) continue;
      const [title, ...others] = partsOf(field(call, 'arguments'));
      const body = others.find((each) => is(each, 'arrow_function', 'function_expression'));
      if (!title || !body || !is(title, 'string', 'template_string')) continue;
      const line = call.range().start.line + 1;
      calls.push({
        number: calls.length,
        file,
        line,
        whole: spanOf(call),
        title: spanOf(title),
        body: spanOf(body),
      });
      end = endOf(call);
    }
  }
  return calls;
}

/** The files of these calls, in which each declares its test once for each of its tries. */
export function withRepeatedTests(tree: Tree, tries: Map<TestCall, TriedSite[]>): Tree {
  const texts = new Map<string, string>();
  const lastFirst = [...tries].sort(([a], [b]) => b.number - a.number);
  for (const [{ number, file, whole, title, body }, sites] of lastFirst) {
    const text = texts.get(file) ?? String(tree.get(file)?.bytes);
    const declare = `${text.slice(whole[0], title[0])}bugwalkMark + ${text.slice(title[0], body[0])}bugwalkWrap(${text.slice(...body)})${text.slice(body[1], whole[1])}`;
    const repeat = `globalThis.process.bugwalkRepeat(${number}, ${JSON.stringify(sites)}, (bugwalkMark, bugwalkWrap) => ${declare})`;
    texts.set(file, text.slice(0, whole[0]) + repeat + text.slice(whole[1]));
  }
  return new Map(
    [...texts].map(([file, text]): [string, TreeFile] => [file, treeFile(unchecked(file, text))]),
  );
}

/** Reads which try of which call a reported title belongs to. `title` is the test's own. */
export function tryNamedIn(reported: string): { call: number; nth: number; title: string } | undefined {
  const [, call, nth] = MARK.exec(reported) ?? [];
  return call ? { call: Number(call), nth: Number(nth), title: reported.replace(MARK, '') } : undefined;
}
