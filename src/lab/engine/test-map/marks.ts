// Rewrites source so that each function reports being entered, and each file being loaded.
import { treeFile, type Tree } from '../../core/index.ts';
import {
  countSyntaxErrors,
  endOf,
  functionBodies,
  is,
  partsOf,
  pause,
  sourceIn,
  startOf,
  type Host,
  type Node,
} from '../../source/index.ts';
import { loadedMark, unchecked } from '../mutants/switches.ts';

export interface MarkedTree {
  tree: Tree;
  /** The marked files, by their numbers. */
  files: string[];
  /** Each function's `functionId`, by its number. */
  functions: string[];
}

export const functionId = (path: string, bodyStart: number): string => `${path}:${bodyStart}`;

/**
 * Makes a file fail where it would run unseen: in a build, a VM context or another runtime. What a browser runs is known
 * from what it is sent.
 */
const REFUSE_UNSEEN = `if (!globalThis.process?.bugwalk && !globalThis.document) throw new Error('Not watched');\n`;

type Insertion = [offset: number, code: string];

function insertionsFor(body: Node, number: number): Insertion[] {
  const mark = `globalThis.process?.bugwalk?.(${number})`;
  if (!is(body, 'statement_block'))
    return [
      [startOf(body), `(${mark}, `],
      [endOf(body), ')'],
    ];
  // A directive such as 'use strict' must stay first.
  let offset = startOf(body) + 1;
  for (const statement of partsOf(body)) {
    if (!is(statement, 'expression_statement') || !is(partsOf(statement)[0], 'string')) break;
    offset = endOf(statement);
  }
  return [[offset, `;${mark};`]];
}

export async function withMarks({ tree, scope }: Host, signal: AbortSignal): Promise<MarkedTree> {
  const marked = new Map(tree);
  const files: string[] = [];
  const functions: string[] = [];
  for (const [path, { executable }] of tree) {
    await pause(signal);
    const source = scope.isSource(path) && sourceIn(tree, path);
    if (!source || countSyntaxErrors(source)) continue;
    const insertions = functionBodies(source)
      .flatMap((body) => insertionsFor(body, functions.push(functionId(path, startOf(body))) - 1))
      .sort(([a], [b]) => a - b);
    let [code, from] = ['', 0];
    for (const [offset, inserted] of insertions) {
      code += source.text.slice(from, offset) + inserted;
      from = offset;
    }
    code += source.text.slice(from) + loadedMark(files.push(path) - 1) + REFUSE_UNSEEN;
    marked.set(path, treeFile(unchecked(path, code), executable));
  }
  return { tree: marked, files, functions };
}
