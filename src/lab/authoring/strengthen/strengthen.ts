import { join } from 'node:path';
import { RECORD_FILE, type Strengthened } from '../../../contract/record.ts';
import { InputError, runJob, stopOrFailure, writeAtomic, type Lab } from '../../core/index.ts';
import { chooseSandbox, prepareBench, RunFailure, type RunOptions } from '../../engine/index.ts';
import { applyCasePatches, recordForCase, reportText } from '../../proof/index.ts';
import {
  copyOfCatalogCase,
  findCase,
  holdsModelsCode,
  hostOfCase,
  readCase,
  withBug,
  type Case,
} from '../../source/index.ts';

export interface StrengthenOptions extends RunOptions {
  seed?: string;
}

/** Gives a case a record, in place of any that it has, and adds to its report what the record demands. A case of the catalog is copied into the workspace first. */
export async function strengthen(
  lab: Lab,
  reference: string,
  options: StrengthenOptions = {},
): Promise<Strengthened> {
  const place = await findCase(lab, reference);
  if (place.origin === 'imported')
    throw new InputError(
      'An imported case is signed, and cannot be changed. Strengthen it where it was made.',
    );
  const host = await hostOfCase(lab, place);
  const kase = await withBug(lab, await readCase(place.dir), host, place.dir);
  const { trees, reasons } = await applyCasePatches(host, kase, 'admission');
  const broken = reasons.find(({ code }) => code !== 'probe_missing');
  if (broken) throw new InputError(broken.message);
  const sandbox = await chooseSandbox(options.sandbox, {
    trusted: true,
    raced: await holdsModelsCode(lab, place.dir, kase),
  });

  return runJob(
    lab,
    { kind: 'strengthen', subject: place.dir },
    options,
    async (job): Promise<Strengthened> => {
      const failed = (reason: Strengthened['reasons'][number]) => ({
        ...{
          dir: place.dir,
          scenarios: 0,
          nearMisses: { made: 0, refused: 0, equivalent: 0 },
          equivalent: [],
          routes: [],
          isReportChanged: false,
        },
        ...{ reasons: [reason], warnings: [...job.warnings], job: job.id },
      });
      try {
        const bench = await prepareBench(job, host, sandbox, options);
        const { text, report, scenarios, nearMisses, equivalent, routes } = await recordForCase(
          bench,
          kase,
          trees,
          options,
        );
        if (!text) return failed({ code: 'no_scenario', message: NO_SCENARIO });
        const dir = place.origin === 'catalog' ? await copyOfCatalogCase(lab, place) : place.dir;
        if (reportIn(await readCase(dir)) !== reportIn(kase))
          return failed({ code: 'case_changed', message: CASE_CHANGED });
        await writeAtomic(join(dir, 'checks', RECORD_FILE), text);
        const isReportChanged = !!reportIn(kase) && report.trim() !== reportIn(kase);
        if (isReportChanged) await writeAtomic(join(dir, 'report.md'), report);
        const made = { isReportChanged, scenarios, nearMisses, equivalent, routes };
        return { dir, ...made, reasons: [], warnings: [...job.warnings], job: job.id };
      } catch (thrown) {
        const { code, message } = stopOrFailure(job, thrown, RunFailure);
        return failed({ code, message });
      }
    },
  );
}

const reportIn = (kase: Case) => reportText(kase).replaceAll('\r\n', '\n').trim();

const CASE_CHANGED =
  'report.md was edited meanwhile, so the record may not fit it. Nothing was written: strengthen the case again.';
const NO_SCENARIO =
  'The fixed app answered no scenario the same way twice, or the checks send it no request. Nothing was written.';
