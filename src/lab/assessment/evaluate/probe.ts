// Makes a probe of an attempt: a fix that a solver really wrote, which the case must keep judging as it does.
import { join } from 'node:path';
import type { ProbeKind } from '../../../contract/case.ts';
import type { Attempt, NewProbe } from '../../../contract/evaluation.ts';
import { changedPaths, InputError, makePatch, subtree, writeAtomic, type Store } from '../../core/index.ts';
import { readStoredCheckResults } from '../../engine/index.ts';
import {
  applyCasePatches,
  hostWithSuiteAsTests,
  openExport,
  readSubmission,
  type OpenExport,
} from '../../proof/index.ts';
import {
  copyOfCatalogCase,
  findCase,
  hostOfCase,
  markedPatch,
  mendsEnough,
  readCase,
  whyNoProbe,
  withBug,
} from '../../source/index.ts';
import { exportDir, readStoredEvaluation } from './records.ts';
import { findAttempt } from './results.ts';

export interface ProbeOptions {
  /** By default, it is inferred from the attempt's grade. */
  kind?: ProbeKind;
  /** The case to add the probe to, if it is not where the evaluation found it. */
  case?: string;
}

export async function probeFrom(
  store: Store,
  reference: string,
  number: number,
  options: ProbeOptions = {},
): Promise<NewProbe> {
  const stored = await readStoredEvaluation(store, reference);
  const attempt = findAttempt(stored, number);
  const evaluated = stored.plan.cases.find(({ id }) => id === attempt.case);
  const refusal = (why: string) => new InputError(`Attempt ${number} cannot be a probe: ${why}.`);
  if (!evaluated || !attempt.patch) throw refusal('it has no patch');
  const task = await openExport(store, exportDir(store, evaluated));
  const kind = options.kind ?? (await inferProbeKind(store, attempt, task, refusal));
  const fix = await readSubmission(
    await store.blobs.get(attempt.patch),
    task.contents.buggy,
    hostWithSuiteAsTests(task),
  );
  if ('reason' in fix) throw refusal(`its patch is refused (${fix.reason.code})`);

  const target = options.case ?? evaluated.dir;
  if (!target)
    throw new InputError(
      `${evaluated.name} was given as an export, which cannot change. Name its case with --case, after \`bugwalk import\` if it is someone else's.`,
    );
  const place = await findCase(store, target);
  const host = await hostOfCase(store, place);
  const written = await readCase(place.dir);
  const kase = await withBug(store, written, host, place.dir);
  const { trees } = await applyCasePatches(host, kase, 'admission');
  if (changedPaths(trees.buggy, task.contents.buggy).length)
    throw refusal(`${place.name} now has another bug or app than the solver was given`);
  const useless =
    whyNoProbe(fix.tree, trees.clean, trees.buggy, trees.probes) ??
    (changedPaths(fix.tree, trees.fixed).length ? undefined : "it is the case's own fix");
  if (useless) throw refusal(useless);

  const dir = place.origin === 'catalog' ? await copyOfCatalogCase(store, place) : place.dir;
  // The lab's probes for a case with `plant:` are cached by the case's bytes, which are about to change, so copy them
  // into the case.
  for (const [name, { bytes }] of subtree(kase.files, 'probes'))
    if (!written.files.has(`probes/${name}`)) await writeAtomic(join(dir, 'probes', name), bytes);
  const file = join(dir, 'probes', `${kind}-${stored.id.slice(0, 6)}-${number}.patch`);
  await writeAtomic(file, markedPatch(await makePatch(trees.buggy, fix.tree)));
  return { kind, file, case: dir, isCopy: dir !== place.dir };
}

async function inferProbeKind(
  store: Store,
  { outcome, grade }: Attempt,
  { contents }: OpenExport,
  refusal: (why: string) => Error,
): Promise<ProbeKind> {
  if (outcome === 'resolved') return 'alternative';
  if (outcome !== 'unresolved' || !grade) throw refusal('it is not graded');
  const other = grade.reasons.find(({ code }) => code !== 'checks_fail');
  if (other) throw refusal(`it ended with ${other.code}, and a probe is a fix that only the checks can stop`);
  const detecting = contents.checks.filter(({ detects }) => detects).map(({ id }) => id);
  const passed = (await readStoredCheckResults(store, grade.job, 'patched'))
    .filter(({ id }) => detecting.includes(id))
    .map((result) => result.outcome === 'passed');
  if (!mendsEnough('partial', passed))
    throw refusal('it passes no check that detects the bug, and a probe must mend something');
  return mendsEnough('overreach', passed) ? 'overreach' : 'partial';
}
