import { join } from 'node:path';
import type { Qualification } from '../../../contract/verdict.ts';
import { InputError, isFolder, refuseCutValues, someOf, type Lab } from '../../core/index.ts';
import { chooseSandbox, type RunOptions } from '../../engine/index.ts';
import {
  captureEdit,
  CASE_FILE,
  findCase,
  hasBug,
  holdsModelsCode,
  hostOfCase,
  readCase,
  rememberCase,
  SCRATCH,
  scratchEdit,
  withBug,
} from '../../source/index.ts';
import { admitCase, type AdmissionRequest } from './admit.ts';
import { giveaways } from './giveaways.ts';
import { makeProbes } from './make-probes.ts';

export interface QualifyOptions extends RunOptions {
  quick?: boolean;
  cold?: boolean;
  fullSuite?: boolean;
  rebuild?: boolean;
}

/** Qualifies a case as it is now. Later edits to its folder do not reach the job. */
export async function qualify(
  lab: Lab,
  reference: string,
  options: QualifyOptions = {},
): Promise<Qualification> {
  const place = await findCase(lab, reference);
  const { dir } = place;
  const hasScratch = await isFolder(join(dir, SCRATCH));
  const captured =
    hasScratch && !(await hasBug(dir)) && (await captureEdit(lab, dir, await hostOfCase(lab, place), 'bug'));
  const written = await readCase(dir);
  const caseFile = place.origin === 'own' && written.files.get(CASE_FILE);
  if (caseFile) refuseCutValues(caseFile.bytes, join(dir, CASE_FILE));
  const host = await hostOfCase(lab, place);
  const made =
    written.file.plant && !options.quick
      ? await makeProbes(lab, dir, { ...options, onStart: undefined })
      : undefined;
  const kase = await withBug(lab, written, host, dir);
  if (!kase.files.has('bug.patch')) {
    throw new InputError(
      `${dir} has no bug.patch. \`bugwalk capture\` gives a tree to edit, and writes the patch from it.`,
    );
  }
  const sandbox = await chooseSandbox(options.sandbox, {
    trusted: place.origin !== 'imported',
    raced: await holdsModelsCode(lab, dir, kase),
  });
  if (place.origin === 'own') await rememberCase(lab, dir);

  const request: AdmissionRequest = {
    dir,
    host,
    kase,
    sandbox,
    profile: options.quick ? 'quick' : 'admission',
    cold: options.cold,
    fullSuite: options.fullSuite,
    rebuild: options.rebuild,
    jobs: options.jobs,
    onBound(job) {
      for (const { message } of made?.reasons ?? []) job.warn(message);
      if (captured)
        job.note(`Wrote bug.patch from the scratch tree. It changes ${someOf(captured.changed)}.`);
      if (captured && captured.ignored.length)
        job.warn(`bug.patch leaves out ${someOf(captured.ignored)}: tests, or files outside the source.`);
    },
    async onTrees({ buggy }, { job }) {
      giveaways(host, kase, buggy).forEach(job.warn);
      const edit = hasScratch ? await scratchEdit(lab, dir, host, buggy).catch(() => undefined) : undefined;
      if (edit?.changed.length)
        job.warn(
          `The scratch tree has edits that no patch holds (${someOf(edit.changed)}). \`bugwalk capture\` takes them.`,
        );
    },
  };
  return (await admitCase(lab, request, options)).result;
}
