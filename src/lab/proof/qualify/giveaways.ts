import { findTells, InputError, type Tree } from '../../core/index.ts';
import type { Case, Host } from '../../source/index.ts';
import { agentTree, auditAgentBundle, AuditError, type AgentContents } from '../bundle/index.ts';

export const draftAgentContents = (host: Host, kase: Case, buggy: Tree): AgentContents => ({
  hostText: host.text,
  hostFile: host.file,
  clean: host.tree,
  buggy,
  caseFiles: kase.files,
  caseFile: kase.file,
});

/** Returns warnings about what gives the bug away, and what an export would refuse, so that they come before an admission. */
export function giveaways(host: Host, kase: Case, buggy: Tree): string[] {
  const draft = draftAgentContents(host, kase, buggy);
  const tells = findTells(host.tree, buggy);
  try {
    return [...tells, ...auditAgentBundle(agentTree(draft), draft)];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const findings = error instanceof AuditError ? error.findings : [error.message];
    return [...tells, ...findings.map((finding) => `An export would be refused: ${finding}`)];
  }
}
