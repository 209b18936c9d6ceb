import { HostFile } from '../../contract/host.ts';
import { keyOf } from '../base/hash.ts';
import { decodeText } from '../base/text.ts';
import { parseYaml } from '../base/yaml.ts';
import { treeId, type Tree } from '../tree/tree.ts';
import { scopeOf, type Scope } from './scope.ts';

export const HOST_FILE = 'bugwalk.yaml';

/** An app at a pinned tree, and how to run it. */
export interface Host {
  /** Changes with the tree and with what the host file says. */
  id: string;
  file: HostFile;
  text: string;
  tree: Tree;
  scope: Scope;
}

/** `label` names the host file in errors. */
export function hostOf(tree: Tree, fileBytes: Buffer, label: string): Host {
  const file = parseYaml(fileBytes, label, HostFile);
  return { id: keyOf(treeId(tree), file), file, text: decodeText(fileBytes), tree, scope: scopeOf(file) };
}
