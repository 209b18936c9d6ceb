import { join } from 'node:path';
import { fastImportCommit, git, gitFault, sortedFiles, type Tree } from '../../core/index.ts';

/** Makes `<dir>/repository`, whose one commit has the tree and no author, date or message. Returns its path and the commit's id. */
export async function startRepository(dir: string, tree: Tree): Promise<{ path: string; commit: string }> {
  const run = async (args: string[], input?: Buffer) => {
    const result = await git(dir, ['-c', 'core.ignoreCase=false', ...args], input);
    if (!result.ok) throw gitFault(result);
    return result.stdout.toString().trim();
  };
  const paths = sortedFiles(tree).map(([path]) => path);
  await run(['init', '--bare', '--template=']);
  await run(['symbolic-ref', 'HEAD', 'refs/heads/main']);
  await run(['fast-import'], fastImportCommit('main', tree, paths));
  return { path: join(dir, 'repository'), commit: await run(['rev-parse', 'HEAD']) };
}
