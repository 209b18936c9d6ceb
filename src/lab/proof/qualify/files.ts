import type { Check, Detects, ProbeKind } from '../../../contract/case.ts';
import type { Baseline } from '../../../contract/host.ts';
import type { Profile, Reason } from '../../../contract/verdict.ts';
import { applyPatch, changedPaths, someOf, treeId, type Tree } from '../../core/index.ts';
import { declares, unnamedTests } from '../../engine/index.ts';
import type { Case, Host } from '../../source/index.ts';

export interface Trees {
  clean: Tree;
  buggy: Tree;
  fixed: Tree;
  probes: { id: string; kind: ProbeKind; tree: Tree }[];
}

const REQUIRED_PROBES: ProbeKind[] = ['partial', 'stub', 'alternative'];

export const lackedProbes = ({ probes }: Case): ProbeKind[] =>
  REQUIRED_PROBES.filter((each) => !probes.some(({ kind }) => kind === each));

/** Applies a case's patches. A quick qualification leaves the probes alone. The trees are complete only if there are no reasons. */
export async function applyCasePatches(
  host: Host,
  kase: Case,
  profile: Profile,
): Promise<{ trees: Trees; reasons: Reason[] }> {
  const reasons: Reason[] = [];

  async function apply(path: string, base: Tree, isProbe = false): Promise<Tree | undefined> {
    const patch = kase.files.get(path)?.bytes ?? Buffer.alloc(0);
    const applied = await applyPatch(base, patch, (file) => host.scope.isSource(file));
    if (applied.ignored.length) {
      const message = `${path} changes ${someOf(applied.ignored)}: a test, or a file outside \`source\` (${host.file.source.join(', ')}). Keep it inside the source.`;
      reasons.push({ code: 'out_of_scope', message });
    } else if (applied.ok) {
      return applied.tree;
    } else if (applied.why === 'empty' && isProbe) {
      return base;
    } else {
      const code = applied.why === 'refused' ? 'out_of_scope' : 'patch_does_not_apply';
      reasons.push({
        code,
        message: `${path}: ${applied.message} \`bugwalk capture\` writes a patch from an edited tree.`,
      });
    }
    return undefined;
  }

  const clean = host.tree;
  const buggy = await apply('bug.patch', clean);
  const fixed = buggy && kase.files.has('fix.patch') ? await apply('fix.patch', buggy) : clean;
  const trees: Trees = { clean, buggy: buggy ?? clean, fixed: fixed ?? clean, probes: [] };
  if (profile === 'quick') return { trees, reasons };

  const states = new Map(
    (['fixed', 'clean', 'buggy'] as const).map((state) => [treeId(trees[state]), `the ${state} code`]),
  );
  for (const { id, kind, path } of buggy ? kase.probes : []) {
    const tree = await apply(path, trees.buggy, true);
    if (!tree) continue;
    const sameTreeAs = states.get(treeId(tree));
    if (sameTreeAs)
      reasons.push({
        code: 'probe_missing',
        message: `${path} gives the same tree as ${sameTreeAs}, so it tests nothing. Write one that differs.`,
      });
    else states.set(treeId(tree), path);
    trees.probes.push({ id, kind, tree });
  }
  for (const kind of lackedProbes(kase)) {
    const message = `There is no probes/${kind}*.patch. Edit the scratch tree into one, and run \`bugwalk capture <case> --as ${kind}\`; or try \`bugwalk probes <case>\`.`;
    reasons.push({ code: 'probe_missing', message });
  }
  return { trees, reasons };
}

/** Returns a reason for each patch that changes or adds a file of the suite's which has no test-like name. */
export function editedTests(host: Host, kase: Case, trees: Trees, baseline: Baseline): Reason[] {
  const { clean, buggy, fixed, probes } = trees;
  const own = unnamedTests(host, clean, baseline);
  const patches: [string, Tree, Tree][] = [['bug.patch', clean, buggy]];
  if (kase.files.has('fix.patch')) patches.push(['fix.patch', buggy, fixed]);
  for (const { id, tree } of probes) patches.push([`The probe ${id}`, buggy, tree]);
  return patches.flatMap(([name, before, after]): Reason[] => {
    const changed = changedPaths(before, after);
    const added = changed.filter((path) => !before.has(path));
    const tests = [
      ...own,
      ...(added.length ? unnamedTests(host, after).filter((path) => added.includes(path)) : []),
    ];
    const edited = changed.filter((path) => tests.includes(path));
    const message = `${name} changes ${someOf(edited)}: a test, or a file that only tests use. Keep it inside the app's own code.`;
    return edited.length ? [{ code: 'out_of_scope', message }] : [];
  });
}

export function controlReasons(checks: Check[]): Reason[] {
  if (checks.some((check) => !check.detects)) return [];
  return [
    {
      code: 'no_control',
      message: 'Every check is in `detects`. Add a control: a check that the bug does not affect.',
    },
  ];
}

export function missingChecks(detects: Detects[], checks: Check[]): Reason[] {
  return detects
    .filter((entry) => !checks.some((check) => declares(entry, check)))
    .map(({ check }) => ({
      code: 'test_not_run',
      message: `\`detects\` lists "${check}", and no check has that title. Use one of: ${someOf(
        checks.map(({ title }) => `"${title}"`),
        10,
      )}.`,
    }));
}
