import { existsSync } from 'node:fs';
import { readdir, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Entry } from '../../../contract/events.ts';
import type { Reason } from '../../../contract/verdict.ts';
import {
  draftName,
  droppedFolders,
  randomId,
  runJob,
  sha256,
  Stopped,
  whileWriting,
  writeFolder,
  type Lab,
  type Tree,
} from '../../core/index.ts';
import {
  CopyFailure,
  lint,
  newLintErrors,
  onCore,
  type LintRun,
  type SandboxChoice,
} from '../../engine/index.ts';
import { bindJob, giveaways, keepProof, prove, runsIn } from '../../proof/index.ts';
import { caseOf, rememberCase, type Case, type Site } from '../../source/index.ts';
import { Dropped, type DraftedCase } from './draft.ts';
import type { WalkContext } from './survey.ts';

/** The second keeps the cores busy while the first waits for its last copies. */
const AT_ONCE = 2;

export interface AdmissionContext extends Pick<WalkContext, 'bench' | 'jobs'> {
  lab: Lab;
  sandbox: SandboxChoice;
  out: string;
}

/** Puts drafts through the normal admission, each as a job of its own. */
export class Admissions {
  private readonly queue;
  private cleanLint: Promise<LintRun[]> | undefined;

  constructor(private readonly options: AdmissionContext) {
    this.queue = pLimit(Math.min(AT_ONCE, options.jobs ?? AT_ONCE));
  }

  /** Answers with the case's folder, which is written only once the case has qualified. */
  admit({ files, buggy, title, delicate }: DraftedCase, sites: Site[]): Promise<string> {
    const { lab, bench, out } = this.options;
    return this.queue(async () => {
      const dir = folderFor(out, title, sites);
      const kase = caseOf(files, dir);
      const twin = await caseWith(files.get('bug.patch')?.bytes, [out, droppedFolders(lab)]);
      if (twin && (await isUnreported(lab, twin, kase))) {
        await rememberCase(lab, twin);
        return twin;
      }
      if (twin) throw new Dropped('duplicate', twin);
      const [tell] = giveaways(bench.host, kase, buggy);
      if (tell) throw new Dropped('gives_away', tell);
      await this.lint(buggy);
      bench.job.note(`Admitting: ${title}`);
      await this.prove(kase, dir, delicate);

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
    const clean = { tree: bench.host.tree, seeds: 'clean' as const };
    const before = await (this.cleanLint ??= onCore(bench, jobs, () => lint(bench, 'lint clean', clean)));
    const after = await onCore(bench, jobs, () =>
      lint(bench, `lint ${randomId(3)}`, { tree, seeds: 'buggy' }),
    ).catch((error: unknown) => {
      // Screening turns the type checker off, so a bug that does not compile shows only here.
      throw error instanceof CopyFailure ? new Dropped('refused', `${error.code}: ${error.message}`) : error;
    });
    const [error] = newLintErrors(before, after);
    if (error) throw new Dropped('gives_away', `\`${error.command}\` has a new error: ${error.lines[0]}`);
  }

  private async prove(kase: Case, dir: string, delicate: string[]): Promise<void> {
    const { lab, bench, sandbox, jobs } = this.options;
    const { job, host, baseline } = bench;
    const entries: Entry[] = [];
    const result = await runJob(
      lab,
      { kind: 'qualify', subject: dir },
      { signal: job.signal, onEntry: (entry) => entries.push(entry) },
      async (own) => {
        await bindJob(lab, own.id, kase, host, 'admission');
        const proved = await prove(own, host, kase, { profile: 'admission', sandbox, jobs, baseline });
        if (proved.proof) await keepProof(lab, own.id, proved.proof);
        return proved.result;
      },
    );
    job.assertUnbroken();
    const [reason] = result.reasons;
    if (reason?.code === 'cancelled' || reason?.code === 'interrupted') throw new Stopped(reason.code);
    if (result.verdict === 'qualified') return;
    throw new Dropped(
      'refused',
      `${reason?.code}: ${reason?.message}`,
      onlyFailed(delicate, result.reasons, entries),
    );
  }
}

/** Whether an admission has no fault but failures of the controls with these titles. */
export function onlyFailed(titles: string[], reasons: Reason[], entries: Entry[]): boolean {
  const plan = entries.find((entry) => entry.type === 'plan');
  const astray = entries.flatMap((entry) => {
    if (entry.type !== 'check_ran') return [];
    const { state = '' } = plan?.copies.find(({ id }) => id === entry.copy) ?? {};
    const check = plan?.checks.find(({ id }) => id === entry.check);
    if (!['clean', 'buggy', 'fixed', 'alternative'].includes(state)) return [];
    return entry.outcome === (state === 'buggy' && check?.detects ? 'failed' : 'passed')
      ? []
      : (check?.title ?? '');
  });
  return (
    reasons.every(({ code }) =>
      ['checks_fail_without_bug', 'control_fails', 'right_fix_refused'].includes(code),
    ) &&
    astray.length > 0 &&
    astray.every((title) => titles.includes(title))
  );
}

/** A case of an earlier walk that has this very bug. It may be one that a person has dropped. */
async function caseWith(patch: Buffer | undefined, folders: string[]): Promise<string | undefined> {
  for (const folder of folders) {
    for (const name of await readdir(folder).catch(() => [])) {
      const other = await readFile(join(folder, name, 'bug.patch')).catch(() => undefined);
      if (other && patch?.equals(other) && !name.startsWith('.')) return join(folder, name);
    }
  }
  return undefined;
}

/** Whether a walk admitted these bytes into this folder, and was killed before its journal said so. */
async function isUnreported(lab: Lab, dir: string, kase: Case): Promise<boolean> {
  const [run] = await runsIn(lab, dir);
  if (run?.verdict !== 'qualified' || run.profile !== 'admission' || run.caseId !== kase.id) return false;
  const reports = await lab.db.query(
    `SELECT 1 FROM jobs JOIN events ON job = jobs.id AND events.type = 'candidates', json_each(event, '$.candidates')
     WHERE kind = 'walk' AND value ->> 'dir' = ? LIMIT 1`,
    dir,
  );
  return !reports.length;
}

/** Named after the symptom, since the name must not give the cause away. */
function folderFor(out: string, title: string, sites: Site[]): string {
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
