// Turns a submission into a case, and runs the tests on it that need no copy.
import { isMap, parseDocument } from 'yaml';
import type { Spec, Try } from '../../../contract/race.ts';
import { RECORD_FILE } from '../../../contract/record.ts';
import type { AgentWork } from '../../agents/index.ts';
import {
  decodeText,
  filterTree,
  findPlainTells,
  findTells,
  InputError,
  makePatch,
  regexLiteral,
  someOf,
  treeFile,
  type Tree,
} from '../../core/index.ts';
import { specFiles } from '../../engine/index.ts';
import { agentTree, auditAgentBundle, AuditError, draftAgentContents } from '../../proof/index.ts';
import { CASE_FILE, caseOf, hasModelsMark, MODELS_CODE, type Case, type Host } from '../../source/index.ts';

const CONTAINER_CASE_DIR = '/workspace/case';
const AUTHORED_FILES = new RegExp(`^(case\\.yaml|report\\.md|checks/(?!${regexLiteral(RECORD_FILE)}$).*)$`);

export interface CheckedDraft extends Pick<Try, 'reasons' | 'warnings'> {
  files: Tree;
  /** Absent if case.yaml cannot be read. */
  kase?: Case;
}

/** `reference` is the value of `host` in the delivered case.yaml. */
export async function draft(
  { edit, caseFiles }: AgentWork,
  spec: Spec,
  host: Host,
  reference: string,
): Promise<CheckedDraft> {
  const reasons: Try['reasons'] = [];
  const refuse = (code: string, message: string) => reasons.push({ code, message });
  const leftOut = [...caseFiles.keys()].filter((path) => !AUTHORED_FILES.test(path));
  const warnings = [
    ...(edit.ignored.length
      ? [`Left out of the bug, as tests or outside the source: ${someOf(edit.ignored, 10)}.`]
      : []),
    ...(leftOut.length
      ? [`Left out of the case, whose patches and probes are the lab's to write: ${someOf(leftOut, 10)}.`]
      : []),
  ];

  // Drop the executable bits: no file of a case is executed, and `readCase` ignores them too.
  const files = new Map(
    [...filterTree(caseFiles, (path) => AUTHORED_FILES.test(path))].map(([path, file]) => [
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
  const obviousTells = findPlainTells(host.tree, edit.tree);
  for (const tell of obviousTells) refuse('gives_itself_away', tell);
  warnings.push(...findTells(host.tree, edit.tree).filter((tell) => !obviousTells.includes(tell)));

  let kase: Case | undefined;
  const written = files.get(CASE_FILE);
  try {
    if (!written) throw new InputError(`There is no ${CONTAINER_CASE_DIR}/${CASE_FILE}. Write it.`);
    files.set(CASE_FILE, treeFile(withModelMark(withHost(decodeText(written.bytes), reference))));
    kase = caseOf(files, CONTAINER_CASE_DIR);
    if (!specFiles(kase.checks).length)
      refuse('test_not_run', `There are no checks. Write them in ${CONTAINER_CASE_DIR}/checks/*.spec.ts.`);
    const contents = draftAgentContents(host, kase, edit.tree);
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

/** Sets `host`. A file that does not parse is left unchanged, so that the error names the author's own line. */
function withHost(text: string, reference: string): string {
  const document = parseDocument(text);
  if (document.errors.length || !isMap(document.contents)) return text;
  document.set('host', reference);
  return document.toString({ lineWidth: 0 });
}

/** Adds the mark at the end of the file, so that an error's line number is still the author's own. */
const withModelMark = (text: string) =>
  hasModelsMark(text) ? text : `${text.replace(/\n?$/, '\n')}${MODELS_CODE}`;
