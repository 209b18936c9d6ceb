import { join } from 'node:path';
import { CaseFile, ProbeKind } from '../../../contract/case.ts';
import {
  decodeText,
  InputError,
  LIMITS,
  parseYaml,
  readFolder,
  readLimited,
  sha256,
  sortedFiles,
  subtree,
  treeId,
  type Tree,
} from '../../core/index.ts';

export const CASE_FILE = 'case.yaml';

/** The paths that belong to a case. Notes and the scratch tree beside them do not. */
const PARTS = /^(case\.yaml|bug\.patch|fix\.patch|report\.md|checks(\/.*)?|probes(\/[^/]*\.(patch|diff))?)$/;

export const isCaseFilePath = (path: string): boolean => PARTS.test(path);

/** A case as it was when it was read. */
export interface Case {
  /** A hash of all the case's files. */
  id: string;
  files: Tree;
  file: CaseFile;
  checks: Tree;
  /** In the order in which admission runs them. */
  probes: { id: string; kind: ProbeKind; path: string }[];
}

const PROBE_ORDER: ProbeKind[] = ['partial', 'stub', 'alternative', 'overreach'];

/** Hashes each check by its decoded text, so that a checkout with other line ends still matches. */
export const pinsOf = (checks: Tree): Record<string, string> =>
  Object.fromEntries(sortedFiles(checks).map(([name, { bytes }]) => [name, sha256(decodeText(bytes))]));

/** Parses a case's files. `dir` is used only in errors. */
export function caseOf(files: Tree, dir: string): Case {
  const file = parseYaml(files.get(CASE_FILE)?.bytes ?? Buffer.alloc(0), join(dir, CASE_FILE), CaseFile);
  if (file.plant && files.has('bug.patch'))
    throw new InputError(
      `${join(dir, CASE_FILE)} has \`plant\`, and the case has a bug.patch too. Remove one of them.`,
    );
  const probes = sortedFiles(subtree(files, 'probes')).map(([name]) => {
    const kind = ProbeKind.options.find((each) => name.toLowerCase().startsWith(each));
    if (kind && name.endsWith('.patch'))
      return { id: name.replace(/\.patch$/, ''), kind, path: `probes/${name}` };
    throw new InputError(
      `${join(dir, 'probes', name)} is not named as a probe. Begin its name with partial, stub, overreach or alternative, and end it with .patch.`,
    );
  });
  probes.sort((a, b) => PROBE_ORDER.indexOf(a.kind) - PROBE_ORDER.indexOf(b.kind));
  const unloadable = [...files.keys()].find((path) => /^checks\/.*\.(spec|test)\.m[jt]s$/.test(path));
  if (unloadable)
    throw new InputError(
      `${join(dir, unloadable)} would not run: checks are loaded as CommonJS. End its name with .ts or .js.`,
    );
  const checks = subtree(files, 'checks');
  const pins = file.pinned ? pinsOf(checks) : {};
  const [altered] = Object.entries(file.pinned ?? {}).find(([name, hash]) => pins[name] !== hash) ?? [];
  if (altered)
    throw new InputError(
      `${join(dir, 'checks', altered)} is pinned in ${CASE_FILE}, and has been changed or removed. Put it back, and add new checks in a new file.`,
    );
  return { id: treeId(files), files, file, checks, probes };
}

export async function readCase(dir: string): Promise<Case> {
  await readLimited(join(dir, CASE_FILE), LIMITS.yamlBytes);
  const { tree, leftOut } = await readFolder(dir, { skip: (path) => !isCaseFilePath(path) });
  const [irregular] = leftOut;
  if (irregular)
    throw new InputError(`${join(dir, irregular.path)} ${irregular.why}. Put a plain file in its place.`);
  // No file of a case is run, and some file systems call every file executable.
  return caseOf(new Map([...tree].map(([path, file]) => [path, { ...file, executable: false }])), dir);
}
