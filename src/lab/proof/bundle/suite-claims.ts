// Checks what a certificate says of the suite on each copy.
import type { Certificate, CertifiedCopy } from '../../../contract/certificate.ts';
import { SuiteScope } from '../../../contract/events.ts';
import { applyPatch, changedPaths } from '../../core/index.ts';
import { scopeOf } from '../../source/index.ts';
import type { ExportContents } from './contents.ts';

async function isFixedClean({ caseFiles, hostFile, clean, buggy }: ExportContents): Promise<boolean> {
  const fix = caseFiles.get('fix.patch');
  if (!fix) return true;
  const scope = scopeOf(hostFile);
  const applied = await applyPatch(buggy, fix.bytes, (path) => scope.isSource(path));
  return applied.ok && !changedPaths(clean, applied.tree).length;
}

/**
 * Returns the claims that no admission could have made. Earlier releases ran the whole suite or none, and named no
 * scope. A scope that only a later release knows is passed over.
 */
export async function impossibleSuiteClaims(
  { copies }: Certificate,
  contents: ExportContents,
): Promise<string[]> {
  if (!copies.some(({ suiteScope }) => suiteScope)) return [];
  const cleanStates = ['clean', ...((await isFixedClean(contents)) ? ['fixed'] : [])];
  function isPossible({ state, suiteScope, suiteRuns }: CertifiedCopy): boolean {
    const passes =
      suiteRuns.some(({ passed }) => passed > 0) &&
      suiteRuns.every(({ failed, notRun }) => failed + notRun === 0);
    const isMapped = state !== 'clean' && state !== 'fixed';
    switch (SuiteScope.safeParse(suiteScope).data) {
      case 'whole':
        return passes;
      case 'selection':
        return isMapped && passes;
      case 'unreached':
        return state === 'buggy' && !suiteRuns.length;
      case 'baseline':
        return cleanStates.includes(state) && !suiteRuns.length;
      case undefined:
        return (
          !!suiteScope ||
          (state === 'fixed' && copies.some((each) => each.state === state && each.suiteScope))
        );
    }
  }
  const ranWhole = copies.some(({ state, suiteScope }) => state === 'buggy' && suiteScope === 'whole');
  return [
    ...(ranWhole ? [] : ['shows no run of the whole suite on the buggy tree']),
    ...copies
      .filter((copy) => !isPossible(copy))
      .map(
        ({ name, suiteScope }) =>
          `gives ${name} the suite scope "${suiteScope ?? 'none'}", which does not fit it`,
      ),
  ];
}
