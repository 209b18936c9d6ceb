// Turns a fixed finding into a case. The bug is the patch from the current source back to the source on which the check
// failed.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import picomatch from 'picomatch';
import { stringify } from 'yaml';
import type { CaseFile, Detects } from '../../../../contract/case.ts';
import type { CaseSettings, FindingCase } from '../../../../contract/findings.ts';
import type { Finding } from '../../../../contract/hunt.ts';
import {
  changedPaths,
  draftName,
  draftParentFolder,
  filterTree,
  InputError,
  publishFolder,
  runJob,
  someOf,
  treeFile,
  treeOf,
  under,
  whileWriting,
  withOutFolder,
  writeFolder,
  type Lab,
  type Tree,
} from '../../../core/index.ts';
import {
  chooseSandbox,
  CopyFailure,
  observe,
  openBench,
  whyUndeclared,
  type Bench,
  type RunOptions,
} from '../../../engine/index.ts';
import { FIXED_HOST, withFix } from '../../../proof/index.ts';
import {
  CASE_FILE,
  caseOf,
  HOST_FILE,
  hostOf,
  hostWithCurrentTree,
  pinsOf,
  rememberCase,
  type Host,
} from '../../../source/index.ts';
import { chosen, openFindings } from './location.ts';
import { onHost } from './rerun.ts';
import { failedTree } from './trees.ts';

/** The control's name sorts first, since the finding's check may crash the app. */
const CONTROL_FILE = 'checks/00-control.spec.ts';

/** `base`, with some of its paths as `other` has them or lacks them. */
const mixed = (base: Tree, other: Tree, takes: (path: string) => boolean): Tree =>
  new Map([...filterTree(base, (path) => !takes(path)), ...filterTree(other, takes)]);

function fixedAndBuggyTrees({ tree, text, scope }: Host, old: Tree, only: string[]) {
  const isWanted = only.length ? picomatch(only, { dot: true }) : () => true;
  // A test that came with the fix would catch the bug.
  const fixed = new Map(mixed(tree, old, (path) => scope.isTest(path))).set(HOST_FILE, treeFile(text));
  const buggy = mixed(fixed, old, (path) => path !== HOST_FILE && scope.isSource(path) && isWanted(path));
  return { fixed, buggy };
}

/** Qualification takes a 5xx status or a crash for a broken copy, unless `actual_output` tells of it. */
async function signatureOn(bench: Bench, buggy: Tree, finding: Finding, checks: Tree, detects: Detects) {
  const copy = { ...onHost(bench, 'with the bug', 1), tree: buggy, saveCacheAs: undefined };
  const all = await observe(bench, checks, [copy], { detects: () => true }).catch((error: unknown) => {
    // The qualification meets the same failure, and gives the reason.
    if (error instanceof CopyFailure && !bench.job.signal.aborted) return [];
    throw error;
  });
  const { signature } = finding;
  const unmentioned = all
    .filter(({ title }) => title === detects.check)
    .flatMap((seen) =>
      seen.serverErrors.filter((status) =>
        whyUndeclared({ ...seen, serverErrors: [status] }, detects, signature, []),
      ),
    )
    .map((status) => (status ? `The app answers ${status}.` : 'A connection is lost.'));
  const told = [...new Set(unmentioned), signature.actual_output];
  return { ...signature, actual_output: told.join('\n') };
}

const indented = (text: string) => text.replace(/^(?=.)/gm, '    ');

const reportText = ({ title, signature }: Finding) =>
  `${[
    `# ${title}`,
    ...['What I did:', indented(signature.inputs)],
    `What I expected: ${signature.assertion_that_fails}`,
    ...['What happened:', indented(signature.actual_output)],
  ].join('\n\n')}\n`;

export async function caseFrom(
  lab: Lab,
  settings: CaseSettings,
  options: RunOptions & { stem?: string } = {},
): Promise<FindingCase> {
  const hostFindings = await openFindings(lab, settings);
  const [finding] = (await chosen(hostFindings, [settings.id])) as [Finding];
  const { host, warning } = await hostWithCurrentTree(lab, settings.host, hostFindings.host);
  const old = await failedTree(lab, finding);
  if (!old)
    throw new InputError(
      `This workspace lacks the code on which ${finding.id} failed. Check that code out and run \`bugwalk findings verify <host> ${finding.id}\`, then come back to the fix.`,
    );
  const only = settings.only?.filter(Boolean) ?? [];
  const { fixed, buggy } = fixedAndBuggyTrees(host, old, only);
  const changed = changedPaths(fixed, buggy);
  if (!changed.length)
    throw new InputError(
      `No source file${only.length ? ' that --only names' : ''} has changed since the check of ${finding.id} last failed. A case needs a fix inside \`source\`.`,
    );
  const checks = await hostFindings.folder.checksOf(finding);
  const sandbox = await chooseSandbox(options.sandbox, { trusted: true });

  return withOutFolder(settings.out, options.stem ?? `finding-${finding.id}-case`, (dir) =>
    runJob(lab, { kind: 'finding_case', subject: dir }, options, async (job) => {
      if (warning) job.warn(warning);
      if (changed.length > 1)
        job.warn(
          `The bug undoes every change to ${someOf(changed, 10)}. If some are no part of the fix, name the others with --only.`,
        );
      const detects = { check: finding.check.title, fails_with: finding.check.failsWith };
      const bench = await openBench(job, hostOf(fixed, Buffer.from(host.text), HOST_FILE), sandbox);
      const file: CaseFile = {
        version: 1,
        title: finding.title,
        host: `./${FIXED_HOST}`,
        signature: await signatureOn(bench, buggy, finding, checks, detects),
        detects: [detects],
        pinned: pinsOf(checks),
      };
      const texts = treeOf({
        [CASE_FILE]: stringify(file, { lineWidth: 0 }),
        'report.md': reportText(finding),
      });
      const kase = caseOf(new Map([...texts, ...under('checks', checks)]), dir);
      const parts = { dir, kase, host, buggy, fixed, control: CONTROL_FILE };
      const { qualification, added } = await withFix(job, parts, { sandbox, jobs: options.jobs });
      const result = { job: job.id, changed, qualification, warnings: [...job.warnings] };
      if (qualification.verdict !== 'qualified') return { ...result, outcome: 'refused', dir: null };

      const draft = join(draftParentFolder(dir), draftName('case'));
      await whileWriting(lab, dir, async () => {
        await writeFolder(draft, new Map([...kase.files, ...added, ...under(FIXED_HOST, fixed)]));
        await publishFolder(draft, dir);
      }).finally(() => rm(draft, { recursive: true, force: true }));
      await rememberCase(lab, dir);
      return { ...result, outcome: 'written', dir };
    }),
  );
}
