// Finds the stored admission that still holds for a case.
import { treeId, type QualificationRun, type Store, type Tree } from '../../core/index.ts';
import type { Case, Host } from '../../source/index.ts';
import { applyCasePatches, editedTests } from './files.ts';
import { decidingRun, readProof } from './history.ts';
import type { Proof } from './prove.ts';

/** Returns the run that admitted exactly these bytes, and its proof. `runs` are these bytes' qualifications. */
export async function findAdmission(
  store: Store,
  { kase, host, buggy }: { kase: Case; host: Host; buggy: Tree },
  runs: QualificationRun[],
): Promise<{ run: QualificationRun; proof: Proof } | undefined> {
  const run = decidingRun(runs);
  const proof = run?.verdict === 'qualified' && run.proof ? await readProof(store, run.proof) : undefined;
  if (!run || proof?.buggy !== treeId(buggy)) return undefined;
  // An earlier release recognised tests only by file name, so a stored admission may have let a patch edit one.
  const { trees } = await applyCasePatches(host, kase, 'admission');
  return editedTests(host, kase, trees, proof.baseline).length ? undefined : { run, proof };
}
