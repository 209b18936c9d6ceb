import { z } from 'zod';
import { CaseFile, Check } from '../../../contract/case.ts';
import { ExportFormat, TreeIds } from '../../../contract/certificate.ts';
import { Baseline, HostFile, testId, type TestName } from '../../../contract/host.ts';
import {
  changedPaths,
  compareText,
  filterTree,
  inMiB,
  InputError,
  LIMITS,
  parseJson,
  parseYaml,
  quoted,
  subtree,
  treeOf,
  under,
  unsafePath,
  validated,
  type Tree,
} from '../../core/index.ts';
import { refuseClashes } from './archive.ts';
import { exportFormat, reportOf, treeIdsOf, type AgentContents, type ExportContents } from './contents.ts';
import { AGENT, GRADER, refuseNewerFormat } from './format.ts';
import { runningGuide } from './running.ts';

const Manifest = z.object({
  format: ExportFormat,
  trees: TreeIds,
  /** Paths that the buggy tree has and the clean one lacks. */
  added: z.array(z.string()),
  checks: z.array(Check).refine((checks) => checks.some((check) => check.detects), {
    error: 'no check detects the bug',
  }),
});

/** The files of agent.tar.gz. */
export const agentTree = (contents: AgentContents): Tree =>
  new Map([
    ...under('app', contents.buggy),
    ...treeOf({ 'REPORT.md': reportOf(contents), 'RUNNING.md': runningGuide(contents.hostFile) }),
  ]);

/** The files of grader.tar.gz. */
export function graderTree(contents: ExportContents): Tree {
  const changed = new Set(changedPaths(contents.clean, contents.buggy));
  const manifest = Manifest.parse({
    format: exportFormat(contents),
    trees: treeIdsOf(contents),
    added: [...changed].filter((path) => !contents.clean.has(path)),
    checks: contents.checks,
  });
  return new Map([
    ...under('case', contents.caseFiles),
    ...under(
      'clean',
      filterTree(contents.clean, (path) => changed.has(path)),
    ),
    ...treeOf({
      'bugwalk.yaml': contents.hostText,
      'baseline.json': asJson(inCanonicalOrder(contents.baseline)),
      'manifest.json': asJson(manifest),
    }),
  ]);
}

const asJson = (data: unknown) => `${JSON.stringify(data, null, 2)}\n`;

/** Makes the bundle reproducible: runners report tests in the order they finish. Parsing puts the keys in the schema's order. */
function inCanonicalOrder(baseline: Baseline): Baseline {
  const byId = (a: TestName, b: TestName) => compareText(testId(a), testId(b));
  return Baseline.parse({
    ...baseline,
    passed: baseline.passed.toSorted(byId),
    setAside: baseline.setAside.toSorted(byId),
    faults: baseline.faults.toSorted(compareText),
    ports: baseline.ports.toSorted((a, b) => a - b),
  });
}

/** Rebuilds an export's contents from its two bundles, and refuses trees that are not the ones the manifest names. */
export function contentsFromBundles(agent: Tree, grader: Tree): ExportContents {
  const label = (path: string) => `${path} in ${GRADER}`;
  const bytesOf = (path: string, limit: number) => {
    const bytes = grader.get(path)?.bytes;
    if (!bytes) throw new InputError(`${GRADER} lacks ${path}.`);
    if (bytes.length > limit) throw new InputError(`${label(path)} is over ${inMiB(limit)}.`);
    return bytes;
  };
  const jsonOf = (path: string) => parseJson(bytesOf(path, LIMITS.reportBytes), label(path));
  const yamlOf = <T>(path: string, schema: z.ZodType<T>) =>
    parseYaml(bytesOf(path, LIMITS.yamlBytes), label(path), schema);

  const rawManifest = jsonOf('manifest.json');
  refuseNewerFormat(rawManifest, GRADER);
  const manifest = validated(rawManifest, label('manifest.json'), Manifest);
  bytesOf('case/bug.patch', LIMITS.patchBytes);
  bytesOf('case/report.md', LIMITS.reportBytes);

  const added = new Set(manifest.added);
  const buggy = safeSubtree(agent, 'app', AGENT);
  const clean = new Map([
    ...filterTree(buggy, (path) => !added.has(path)),
    ...safeSubtree(grader, 'clean', GRADER),
  ]);
  refuseClashes([...clean.keys()], GRADER);
  const contents = {
    hostText: bytesOf('bugwalk.yaml', LIMITS.yamlBytes).toString(),
    hostFile: yamlOf('bugwalk.yaml', HostFile),
    clean,
    buggy,
    caseFiles: safeSubtree(grader, 'case', GRADER),
    caseFile: yamlOf('case/case.yaml', CaseFile),
    checks: manifest.checks,
    baseline: validated(jsonOf('baseline.json'), label('baseline.json'), Baseline),
  };

  const ids = treeIdsOf(contents);
  for (const [tree, bundle] of [
    ['buggy', AGENT],
    ['clean', GRADER],
    ['case', GRADER],
  ] as const) {
    if (ids[tree] === manifest.trees[tree]) continue;
    throw new InputError(`${bundle} does not give the ${tree} tree that ${label('manifest.json')} names.`);
  }
  return contents;
}

/** A path that is safe in an archive, such as `app/C:/x`, may not be once its first folder is gone. */
function safeSubtree(bundle: Tree, folder: string, label: string): Tree {
  const tree = subtree(bundle, folder);
  for (const path of tree.keys()) {
    const why = unsafePath(path);
    if (why) throw new InputError(`${label} is refused: ${quoted(path)} ${why}.`);
  }
  return tree;
}
