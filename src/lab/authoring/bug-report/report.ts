import { join } from 'node:path';
import type { ModelBudget, Reported } from '../../../contract/evidence.ts';
import { createPayer, findModel, loadSearcher, spentBy } from '../../agents/index.ts';
import {
  bugContributionKey,
  contribute,
  findLeaks,
  InputError,
  runJob,
  treeId,
  type Lab,
} from '../../core/index.ts';
import { chooseSandbox, openBench, type RunOptions } from '../../engine/index.ts';
import { applyCasePatches, keepWording, reportText, wordingOf } from '../../proof/index.ts';
import {
  findCase,
  holdsModelsCode,
  hostOfCase,
  readCase,
  replaceWithBackup,
  withBug,
} from '../../source/index.ts';
import { hintsIn } from './check.ts';
import { searchPhrases } from './phrases.ts';
import { recordSymptom } from './symptom.ts';
import { modelReport, templateReport } from './write.ts';

export interface ReportOptions extends ModelBudget, RunOptions {
  /** Sends three phrases of the report to Tavily. */
  search?: boolean;
}

/**
 * Has a model write a case's report. With no model, writes the template if the case has no report. Then checks the
 * resulting report.
 */
export async function writeCaseReport(
  lab: Lab,
  reference: string,
  options: ReportOptions = {},
): Promise<Reported> {
  const place = await findCase(lab, reference);
  const host = await hostOfCase(lab, place);
  const kase = await withBug(lab, await readCase(place.dir), host, place.dir);
  const { trees, reasons } = await applyCasePatches(host, kase, 'quick');
  if (reasons[0]) throw new InputError(reasons[0].message);
  const model = options.model === undefined ? undefined : await findModel(lab, options.model);
  const old = reportText(kase);
  const writes = !!model || !old.trim();
  if (writes && place.origin !== 'own')
    throw new InputError(`${place.name} is not your own case, so its report stays. Copy its folder first.`);
  const raced = await holdsModelsCode(lab, place.dir, kase);
  const sandbox = writes && (await chooseSandbox(options.sandbox, { trusted: true, raced }));
  const context = { clean: trees.clean, buggy: trees.buggy, checks: kase.checks };
  const file = join(place.dir, 'report.md');

  return runJob(lab, { kind: 'report', subject: place.dir }, options, async (job) => {
    const payer = createPayer(job, options);
    let [text, faults]: [string, string[]] = [old, []];
    if (model || options.search) {
      const role = model ? 'report writer' : 'search';
      await contribute(lab, bugContributionKey(host.id, treeId(trees.buggy)), {
        job: job.id,
        role,
        modelId: model?.id ?? null,
      });
    }
    if (sandbox) {
      const { symptom, titles } = await recordSymptom(
        await openBench(job, host, sandbox),
        kase,
        trees,
        options.jobs,
      );
      const visible = Object.values(symptom).flat().join('\n');
      const hidden = { ...context, titles, visible, isSource: (path: string) => host.scope.isSource(path) };
      const written = model && (await modelReport(payer, model, symptom, hidden));
      [text, faults] = [
        written?.report ?? (old.trim() ? old : templateReport(symptom)),
        written?.faults ?? [],
      ];
    }
    const backup = text === old ? null : await replaceWithBackup(file, Buffer.from(text));
    const searched = options.search ? await searchPhrases(payer, await loadSearcher(lab), text) : undefined;
    if (searched) await keepWording(lab, text, searched);
    const kept = await wordingOf(lab, text);

    return {
      outcome: faults.length ? 'refused' : text === old ? 'unchanged' : 'written',
      ...{ file, report: text, backup, faults },
      leaks: findLeaks(text, context),
      hints: hintsIn(text, context),
      wording: (kept?.outcome === 'match' ? kept : (searched ?? kept)) ?? null,
      ...(await spentBy(job)),
    };
  });
}
