import { applyPatch } from '../../src/lab/core/patch/apply.ts';
import { treeFile, treeOf, type Tree } from '../../src/lab/core/tree/tree.ts';

export const A = 'one\ntwo\n\nthree\nfour\nfive\n\nsix\nseven\n';
export const FIXED = A.replace('three', 'THREE');
export const BASE = treeOf({
  'src/a.js': A,
  'src/b.js': 'b\n',
  'index.js': 'top\n',
  'package-lock.json': '{}\n',
});
export const HUNK = '@@ -1,7 +1,7 @@\n one\n two\n \n-three\n+THREE\n four\n five\n \n';
export const PLAIN = `--- a/src/a.js\n+++ b/src/a.js\n${HUNK}`;
export const GIT = `diff --git a/src/a.js b/src/a.js\nindex 1234567..89abcde 100644\n${PLAIN}`;
export const B = '--- a/src/b.js\n+++ b/src/b.js\n@@ -1 +1 @@\n-b\n+B\n';

export const crlf = (text: string) => text.replaceAll('\n', '\r\n');
export const named = (old: string, now = old) => `--- ${old}\n+++ ${now}\n${HUNK}`;
export const adding = (name: string) => `--- /dev/null\n+++ ${name}\n@@ -0,0 +1 @@\n+new\n`;
export const apply = (patch: string | Buffer, tree = BASE) =>
  applyPatch(tree, Buffer.from(patch), (path) => path.startsWith('src/'));

export function edited(files: Record<string, string | Buffer | null>, base = BASE): Tree {
  const tree = new Map(base);
  for (const [path, content] of Object.entries(files)) {
    if (content === null) tree.delete(path);
    else tree.set(path, treeFile(content));
  }
  return tree;
}
export const gives = (tree: Tree, ignored: string[] = []) => ({ ok: true, tree, ignored });
