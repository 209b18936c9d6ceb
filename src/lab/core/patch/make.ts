import { changedPaths, type Tree } from '../tree/tree.ts';
import { git, gitFault, inTempFolder } from './git.ts';

/** An ordinary git diff that turns one tree into the other, byte for byte. It is empty if they are equal. */
export async function makePatch(before: Tree, after: Tree): Promise<Buffer> {
  const paths = changedPaths(before, after);
  if (paths.length === 0) return Buffer.alloc(0);
  return inTempFolder(async (dir) => {
    const run = async (args: string[], input?: Buffer) => {
      const result = await git(dir, ['-c', 'core.ignoreCase=false', ...args], input);
      if (!result.ok) throw gitFault(result);
      return result.stdout;
    };
    await run(['init', '--bare', '--template=']);
    await run(
      ['fast-import'],
      Buffer.concat([fastImportCommit('before', before, paths), fastImportCommit('after', after, paths)]),
    );
    return run(['diff-tree', '--patch', '--binary', 'before', 'after']);
  });
}

/**
 * One commit, as input for `git fast-import`. With no work tree, .gitattributes and the file system cannot alter it.
 */
export function fastImportCommit(branch: string, tree: Tree, paths: string[]): Buffer {
  const files = paths.flatMap((path) => {
    const file = tree.get(path);
    if (!file) return [];
    const head = `M ${file.executable ? 755 : 644} inline ${JSON.stringify(path)}\ndata ${file.bytes.length}\n`;
    return [Buffer.from(head), file.bytes, Buffer.from('\n')];
  });
  return Buffer.concat([
    Buffer.from(`commit refs/heads/${branch}\ncommitter <> 0 +0000\ndata 0\n`),
    ...files,
  ]);
}
