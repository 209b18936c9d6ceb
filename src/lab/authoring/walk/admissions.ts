import { existsSync } from 'node:fs';
import { readdir, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import {
  draftName,
  droppedFolders,
  hasWalkReportedCase,
  randomId,
  runsIn,
  sha256,
  whileWriting,
  writeFolder,
  type Lab,
  type Tree,
} from '../../core/index.ts';
import { lintTree, newLintErrors, type LintRun, type SandboxChoice } from '../../engine/index.ts';
import { admitUnattended, giveaways, type Proved } from '../../proof/index.ts';
import { CASE_FILE, caseOf, readCase, rememberCase, type Case, type Site } from '../../source/index.ts';
import { filesWithRecord, type RecordContext } from './add-record.ts';
import type { DraftedCase } from './draft.ts';
import { dropIfCopyFailed, Dropped, type UnsteadyOn } from './dropped.ts';

/** A second admission keeps the cores busy while the first waits for its last copies. */
const MAX_PARALLEL_ADMISSIONS = 2;
const RIGHT_STATES = ['clean', 'fixed', 'alternative'];

export interface AdmissionContext extends RecordContext {
  lab: Lab;
  sandbox: SandboxChoice;
  out: string;
}

/** Qualifies drafted cases with the normal admission profile, each in a job of its own. */
export class Admissions {
  private readonly queue;
  private cleanLint: Promise<LintRun[]> | undefined;

  constructor(private readonly options: AdmissionContext) {
    this.queue = pLimit(Math.min(MAX_PARALLEL_ADMISSIONS, options.jobs ?? MAX_PARALLEL_ADMISSIONS));
  }

  /** Returns the case's folder, which is written only after the case has qualified. Throws `Dropped` otherwise. */
  admit(drafted: DraftedCase, sites: Site[], recordSettleMs?: number): Promise<string> {
    const { buggy, title, readBackControls } = drafted;
    const { lab, bench, out } = this.options;
    return this.queue(async () => {
      const dir = newCaseFolder(out, title, sites);
      const kase = caseOf(drafted.files, dir);
      const duplicateDir = await findCaseWithPatch(kase.files.get('bug.patch')?.bytes, [
        out,
        droppedFolders(lab),
      ]);
      if (duplicateDir && (await isUnreported(lab, duplicateDir, kase))) {
        await rememberCase(lab, duplicateDir);
        return duplicateDir;
      }
      if (duplicateDir) throw new Dropped('duplicate', duplicateDir);
      const [giveaway] = giveaways(bench.host, kase, buggy);
      if (giveaway) throw new Dropped('gives_away', giveaway);
      await this.lint(buggy);
      const files = await filesWithRecord(drafted, this.options, recordSettleMs);
      bench.job.note(`Admitting: ${title}`);
      await this.prove(caseOf(files, dir), dir, readBackControls);

      const draft = join(out, draftName('case'));
      try {
        await whileWriting(lab, dir, () => writeFolder(draft, files).then(() => rename(draft, dir)));
      } finally {
        await rm(draft, { recursive: true, force: true });
      }
      await rememberCase(lab, dir);
      return dir;
    });
  }

  private async lint(tree: Tree): Promise<void> {
    const { bench, jobs } = this.options;
    const clean = { tree: bench.host.tree, saveCacheAs: 'clean' as const };
    const before = await (this.cleanLint ??= lintTree(bench, 'lint clean', clean, jobs));
    const after = await lintTree(bench, `lint ${randomId(3)}`, { tree, saveCacheAs: 'buggy' }, jobs).catch(
      dropIfCopyFailed,
    );
    const [error] = newLintErrors(before, after);
    if (error) throw new Dropped('gives_away', `\`${error.command}\` has a new error: ${error.lines[0]}`);
  }

  private async prove(kase: Case, dir: string, readBackControls: string[]): Promise<void> {
    const { lab, bench, sandbox, jobs } = this.options;
    const { job, host, baseline, openExecutor } = bench;
    const request = { dir, host, kase, profile: 'admission' as const, sandbox, jobs, baseline, openExecutor };
    const proved = await admitUnattended(lab, request, { signal: job.signal });
    job.assertUnbroken();
    if (proved.result.verdict === 'qualified') return;
    const [reason] = proved.result.reasons;
    throw new Dropped(
      'refused',
      `${reason?.code}: ${reason?.message}`,
      unsteadyCode(readBackControls, proved),
    );
  }
}

/** Where an admission failed, if it did only on the controls with these titles, or on a record that matched when sent again. */
export function unsteadyCode(
  titles: string[],
  { result, checks = [], ran = [] }: Proved,
): UnsteadyOn | undefined {
  if (ran.some(({ spec, record }) => RIGHT_STATES.includes(spec.state) && record?.mismatch?.isUnsteady))
    return 'right';
  const unexpected = ran
    .filter(({ spec }) => [...RIGHT_STATES, 'buggy'].includes(spec.state))
    .flatMap(({ spec: { state }, rounds }) =>
      rounds.flat().flatMap(({ id, outcome }) => {
        const check = checks.find((each) => each.id === id);
        const expected = state === 'buggy' && check?.detects ? 'failed' : 'passed';
        return outcome === expected ? [] : { state, title: check?.title ?? '' };
      }),
    );
  const isOnlyControls =
    result.reasons.every(({ code }) =>
      ['checks_fail_without_bug', 'control_fails', 'right_fix_refused'].includes(code),
    ) &&
    unexpected.length > 0 &&
    unexpected.every(({ title }) => titles.includes(title));
  if (!isOnlyControls) return undefined;
  return unexpected.every(({ state }) => state === 'buggy') ? 'buggy' : 'right';
}

/** Finds a case from an earlier walk with the same bug patch, including cases that the user has dropped. */
async function findCaseWithPatch(patch: Buffer | undefined, folders: string[]): Promise<string | undefined> {
  for (const folder of folders) {
    for (const name of await readdir(folder).catch(() => [])) {
      const other = await readFile(join(folder, name, 'bug.patch')).catch(() => undefined);
      if (other && patch?.equals(other) && !name.startsWith('.')) return join(folder, name);
    }
  }
  return undefined;
}

/** Whether an earlier walk admitted this draft into `dir`, but was killed before recording that in its journal. */
async function isUnreported(lab: Lab, dir: string, kase: Case): Promise<boolean> {
  const [run] = await runsIn(lab, dir);
  if (run?.verdict !== 'qualified' || run.profile !== 'admission') return false;
  const kept = await readCase(dir).catch(() => undefined);
  const specOf = ({ files }: Case) => files.get(CASE_FILE)?.hash;
  if (kept?.id !== run.caseId || specOf(kept) !== specOf(kase)) return false;
  return !(await hasWalkReportedCase(lab, dir));
}

/** Returns an unused folder path. The name describes the symptom, because it must not reveal the cause. */
function newCaseFolder(out: string, title: string, sites: Site[]): string {
  const words =
    title
      .toLowerCase()
      .split(', and ')[0]
      ?.match(/[a-z\d]+/g) ?? [];
  const name = words
    .filter((word) => !/^(api|id|v\d|gives|the|a|that|it|with|answers|should|request)$/.test(word))
    .join('-');
  const stem = join(out, `${name.slice(0, 50)}-${sha256(sites.map(({ id }) => id).join()).slice(0, 4)}`);
  let dir = stem;
  for (let count = 2; existsSync(dir); count++) dir = `${stem}-${count}`;
  return dir;
}
