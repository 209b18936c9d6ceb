import { posix } from 'node:path';
import semver from 'semver';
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
  const file = parseYaml(fileBytes, label, hostFileOf(tree));
  return { id: keyOf(treeId(tree), file), file, text: decodeText(fileBytes), tree, scope: scopeOf(file) };
}

/** A host file that also fits the app. */
const hostFileOf = (tree: Tree) =>
  HostFile.superRefine((file, context) => {
    const fault = (path: PropertyKey[], message: string) =>
      context.addIssue({ code: 'custom', path, message, input: file });
    const paths = [...tree.keys()];
    const checkFolder = (path: PropertyKey[], dir = '.') => {
      const prefix = posix.join(dir, '/');
      if (prefix !== './' && !paths.some((each) => each.startsWith(prefix)))
        fault(path, `is ${dir}, and the app has no such folder. Correct it, with / between its parts`);
    };

    checkFolder(['dir'], file.dir);
    if (file.node && !semver.validRange(file.node))
      fault(['node'], `is "${file.node}", which is not a version. Write one like 22 or ">=22.12"`);
    const names = file.suite.map(({ name }, index) => name ?? `suite ${index + 1}`);
    for (const [index, { dir }] of file.suite.entries()) {
      checkFolder(['suite', index, 'dir'], dir);
      if (names.indexOf(names[index] ?? '') < index)
        fault(['suite', index, 'name'], 'is the name of an earlier suite. Give each its own');
    }
    const scope = scopeOf(file);
    if (!paths.some((path) => scope.isSource(path)))
      fault(['source'], 'matches no file of the app but tests. List the folders that hold its code');
  });
