import { resolve } from 'node:path';
import type { Baseline } from '../../../contract/host.ts';
import type { Qualification, Verdict } from '../../../contract/verdict.ts';
import { InputError, runJob, runsOf, treeId, type Lab } from '../../core/index.ts';
import { chooseSandbox, requireBrowser, type RunOptions } from '../../engine/index.ts';
import {
  findCase,
  holdsModelsCode,
  hostOfCase,
  importedExport,
  readCase,
  withBug,
  type Case,
  type Host,
} from '../../source/index.ts';
import { isExport, openExport } from '../bundle/index.ts';
import { decidingRun, prove } from '../qualify/index.ts';

export interface Replay extends Qualification {
  /** The certificate's verdict, or the case's last one in this workspace. */
  recorded: Verdict | null;
  matches: boolean;
}

interface Subject {
  dir: string;
  host: Host;
  kase: Case;
  trusted: boolean;
  recorded: Verdict | null;
  certified?: { baseline: Baseline; buggy: string };
}

/** Runs an export or a case again on fresh copies, with the quick profile, and compares it with the record. */
export async function replay(
  lab: Lab,
  reference: string,
  options: RunOptions & { key?: string } = {},
): Promise<Replay> {
  const { dir, host, kase, trusted, recorded, certified } = isExport(reference)
    ? await exportSubject(lab, reference, options.key)
    : await caseSubject(lab, reference, options.key);
  const sandbox = await chooseSandbox(options.sandbox, {
    trusted,
    raced: await holdsModelsCode(lab, dir, kase),
  });
  return runJob(lab, { kind: 'replay', subject: dir }, options, async (job) => {
    const { result } = await prove(job, host, kase, {
      profile: 'quick',
      trace: true,
      sandbox,
      jobs: options.jobs,
      baseline: certified?.baseline,
      onTrees({ buggy }, bench) {
        if (!certified) return;
        requireBrowser(bench, certified.baseline);
        if (treeId(buggy) !== certified.buggy)
          throw new InputError("The export's bug.patch does not give its agent bundle. Do not use it.");
      },
    });
    return { ...result, recorded, matches: result.verdict === recorded };
  });
}

async function exportSubject(lab: Lab, folder: string, key?: string): Promise<Subject> {
  const { host, kase, trusted, contents, certificate } = await openExport(lab, folder, key);
  const certified = { baseline: contents.baseline, buggy: certificate.trees.buggy };
  return { dir: resolve(folder), host, kase, trusted, recorded: certificate.verdict, certified };
}

async function caseSubject(lab: Lab, reference: string, key?: string): Promise<Subject> {
  const place = await findCase(lab, reference);
  const written = await readCase(place.dir);
  if (place.origin === 'imported') {
    const imported = await exportSubject(lab, importedExport(place.dir), key);
    if (imported.kase.id === written.id) return { ...imported, dir: place.dir, trusted: false };
  }
  if (key !== undefined) {
    throw new InputError(
      `No signature covers ${place.dir} as it is now, so --key cannot be checked. Replay an export, or leave --key out.`,
    );
  }
  const host = await hostOfCase(lab, place);
  const kase = await withBug(lab, written, host, place.dir);
  const runs = await runsOf(lab, kase, host);
  const recorded =
    (decidingRun(runs) ?? runs.find(({ verdict }) => verdict === 'qualified'))?.verdict ?? null;
  return { dir: place.dir, host, kase, trusted: place.origin !== 'imported', recorded };
}
