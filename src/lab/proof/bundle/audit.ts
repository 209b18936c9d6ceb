import {
  changedPaths,
  decodeText,
  findCleanCode,
  findLeaks,
  InputError,
  quoted,
  subtree,
  type Tree,
} from '../../core/index.ts';
import { scopeOf } from '../../source/index.ts';
import { reportOf, type AgentContents } from './contents.ts';

/** A file with fewer characters, such as `export {};`, gives nothing away. */
const MIN_REVEALING_CHARS = 40;
const GUIDES = ['REPORT.md', 'RUNNING.md'];

/** The agent bundle would give the bug away. Each finding has its remedy. */
export class AuditError extends InputError {
  readonly findings: string[];

  constructor(findings: string[]) {
    super(['The audit refuses this export:', ...findings].join('\n- '));
    this.findings = findings;
  }
}

/** The whole audit of an agent bundle's files. Returns warnings, or throws an `AuditError`. */
export function auditAgentBundle(agent: Tree, contents: AgentContents): string[] {
  const scope = scopeOf(contents.hostFile);
  const cleanCode = findCleanCode(contents.clean, contents.buggy, (path) => scope.isSource(path));
  const findings = [
    ...differences(agent, contents),
    ...copiedCaseFiles(agent, contents, (path) => scope.isTest(path)),
    ...cleanCode.refusals,
    ...leaks(contents),
  ];
  if (findings.length > 0) throw new AuditError(findings);
  return cleanCode.warnings;
}

/** The part of the audit that `verify` repeats. Every release must agree on it, so it ignores which files count as tests. */
export const releaseIndependentFindings = (agent: Tree, contents: AgentContents): string[] => [
  ...differences(agent, contents),
  ...copiedCaseFiles(agent, contents, () => true),
];

function differences(agent: Tree, contents: AgentContents): string[] {
  const report = agent.get('REPORT.md');
  return [
    ...[...agent.keys()]
      .filter((path) => !path.startsWith('app/') && !GUIDES.includes(path))
      .map((path) => `${quoted(path)} does not belong in the agent bundle`),
    ...changedPaths(contents.buggy, subtree(agent, 'app')).map(
      (path) => `${quoted(`app/${path}`)} differs from the buggy tree`,
    ),
    ...GUIDES.filter((path) => !agent.has(path)).map((path) => `${path} is missing`),
    ...(report && decodeText(report.bytes) !== reportOf(contents)
      ? ["REPORT.md is not the case's report"]
      : []),
  ].map((finding) => `${finding}. Export the case again.`);
}

function copiedCaseFiles(agent: Tree, contents: AgentContents, isTest: (path: string) => boolean): string[] {
  const textOf = (bytes: Buffer) => decodeText(bytes).trim();
  const isHelper = (path: string) => path.startsWith('checks/') && !/\.(spec|test)\.[^/]+$/.test(path);
  const isHostTest = (path: string, hash: string) => contents.clean.get(path)?.hash === hash && isTest(path);

  const material = new Map<string, string>();
  for (const [path, { bytes }] of contents.caseFiles) {
    const text = textOf(bytes);
    if (path === 'report.md' || text.length < MIN_REVEALING_CHARS) continue;
    if (!material.has(text) || !isHelper(path)) material.set(text, path);
  }
  // A copy with CRLF, saved as UTF-16, has up to four bytes a character.
  const largest =
    4 * [...material.keys()].reduce((longest, text) => Math.max(longest, text.length), 0) + 1024;

  return [...agent].flatMap(([path, { bytes, hash }]) => {
    const original = bytes.length <= largest ? material.get(textOf(bytes)) : undefined;
    if (!original || (isHelper(original) && isHostTest(path.replace(/^app\//, ''), hash))) return [];
    return `${quoted(path)} is a copy of the case's ${quoted(original)}. Keep case files out of the app and the report, then qualify the case again.`;
  });
}

function leaks(contents: AgentContents): string[] {
  const { clean, buggy, caseFiles, caseFile } = contents;
  const context = { clean, buggy, checks: subtree(caseFiles, 'checks') };
  const texts = { 'report.md': reportOf(contents), 'The title in case.yaml': caseFile.title };
  return Object.entries(texts).flatMap(([where, text]) =>
    findLeaks(text, context).map(
      (leak) => `${where} ${leak}. Say only what a user would see, then qualify the case again.`,
    ),
  );
}
