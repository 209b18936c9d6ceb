import { InputError } from '../base/errors.ts';
import { audit, AuditError } from '../bundle/audit.ts';
import { agentTree } from '../bundle/bundles.ts';
import type { Draft } from '../bundle/contents.ts';
import type { Case } from '../case/case.ts';
import type { Host } from '../host/host.ts';
import { findTells } from '../patch/tells.ts';
import type { Tree } from '../tree/tree.ts';

export const draftOf = (host: Host, kase: Case, buggy: Tree): Draft => ({
  hostText: host.text,
  hostFile: host.file,
  clean: host.tree,
  buggy,
  caseFiles: kase.files,
  caseFile: kase.file,
});

/** Signs that give the bug away, and what an export would refuse: better heard before an admission than after. */
export function giveaways(host: Host, kase: Case, buggy: Tree): string[] {
  const draft = draftOf(host, kase, buggy);
  const tells = findTells(host.tree, buggy);
  try {
    return [...tells, ...audit(agentTree(draft), draft)];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const findings = error instanceof AuditError ? error.findings : [error.message];
    return [...tells, ...findings.map((finding) => `An export would be refused: ${finding}`)];
  }
}
