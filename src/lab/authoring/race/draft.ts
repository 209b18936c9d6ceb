// A submission as a case, and the tests of it that need no copy.
import { isMap, parseDocument } from 'yaml';
import type { Spec, Try } from '../../../contract/race.ts';
import type { AgentWork } from '../../agents/index.ts';
import {
  decodeText,
  filterTree,
  findPlainTells,
  findTells,
  InputError,
  makePatch,
  someOf,
  treeFile,
  type Tree,
} from '../../core/index.ts';
import { specFiles } from '../../engine/index.ts';
import { agentTree, auditAgentBundle, AuditError, draftOf } from '../../proof/index.ts';
import { CASE_FILE, caseOf, hasModelsMark, MODELS_CODE, type Case, type Host } from '../../source/index.ts';

const AGENTS_CASE = '/workspace/case';
const AUTHORS_PARTS = /^(case\.yaml|report\.md|checks\/.*)$/;

export interface CheckedDraft extends Pick<Try, 'reasons' | 'warnings'> {
  files: Tree;
  /** Absent if case.yaml cannot be read. */
  kase?: Case;
}

/** `reference` is how the delivered case.yaml is to name its host. */
export async function draft(
  { edit, caseFiles }: AgentWork,
  spec: Spec,
  host: Host,
  reference: string,
): Promise<CheckedDraft> {
  const reasons: Try['reasons'] = [];
  const refuse = (code: string, message: string) => reasons.push({ code, message });
  const notTaken = [...caseFiles.keys()].filter((path) => !AUTHORS_PARTS.test(path));
  const warnings = [
    ...(edit.ignored.length
      ? [`Left out of the bug, as tests or outside the source: ${someOf(edit.ignored, 10)}.`]
      : []),
    ...(notTaken.length
      ? [`Left out of the case, whose patches and probes are the lab's to write: ${someOf(notTaken, 10)}.`]
      : []),
  ];

  // No file of a case is run, and `readCase` reads none as executable.
  const files = new Map(
    [...filterTree(caseFiles, (path) => AUTHORS_PARTS.test(path))].map(([path, file]) => [
      path,
      treeFile(file.bytes),
    ]),
  );
  files.set('bug.patch', treeFile(await makePatch(host.tree, edit.tree)));
  if (!decodeText(files.get('report.md')?.bytes ?? Buffer.alloc(0)).trim())
    files.set('report.md', treeFile(`${spec.behavior}\n`));

  for (const why of edit.refused) refuse('out_of_scope', `${why}. Remove it.`);
  if (!edit.changed.length)
    refuse(
      'no_bug',
      `Nothing in the source has changed. Edit ${host.file.source.join(', ')} in /workspace/app.`,
    );
  const plain = findPlainTells(host.tree, edit.tree);
  for (const tell of plain) refuse('gives_itself_away', tell);
  warnings.push(...findTells(host.tree, edit.tree).filter((tell) => !plain.includes(tell)));

  let kase: Case | undefined;
  const written = files.get(CASE_FILE);
  try {
    if (!written) throw new InputError(`There is no ${AGENTS_CASE}/${CASE_FILE}. Write it.`);
    files.set(CASE_FILE, treeFile(marked(withHost(decodeText(written.bytes), reference))));
    kase = caseOf(files, AGENTS_CASE);
    if (!specFiles(kase.checks).length)
      refuse('test_not_run', `There are no checks. Write them in ${AGENTS_CASE}/checks/*.spec.ts.`);
    const contents = draftOf(host, kase, edit.tree);
    warnings.push(...auditAgentBundle(agentTree(contents), contents));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    if (error instanceof AuditError)
      for (const finding of error.findings)
        refuse('gives_itself_away', finding.replace('qualify the case', 'submit'));
    else refuse('malformed_case', error.message);
  }
  return { files, kase, reasons, warnings };
}

/** A file that does not parse stays as it is, so that the error names the author's own line. */
function withHost(text: string, reference: string): string {
  const document = parseDocument(text);
  if (document.errors.length || !isMap(document.contents)) return text;
  document.set('host', reference);
  return document.toString({ lineWidth: 0 });
}

/** At the end, so that an error still names the author's own line. */
const marked = (text: string) => (hasModelsMark(text) ? text : `${text.replace(/\n?$/, '\n')}${MODELS_CODE}`);
