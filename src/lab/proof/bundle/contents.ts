import type { CaseFile, Check } from '../../../contract/case.ts';
import type { Certificate, TreeIds } from '../../../contract/certificate.ts';
import type { Baseline, HostFile } from '../../../contract/host.ts';
import { RECORD_FILE } from '../../../contract/record.ts';
import { decodeText, InputError, treeId, type Tree } from '../../core/index.ts';

/** All that an export carries: enough to grade a fix and to replay the case. */
export interface ExportContents {
  /** bugwalk.yaml as text. */
  hostText: string;
  hostFile: HostFile;
  clean: Tree;
  buggy: Tree;
  /** The exact bytes of case.yaml, bug.patch, fix.patch, report.md, the checks and the probes. */
  caseFiles: Tree;
  caseFile: CaseFile;
  checks: Check[];
  baseline: Baseline;
}

/** What the agent bundle and its audit are made from. It is known before any copy runs. */
export type AgentContents = Omit<ExportContents, 'checks' | 'baseline'>;

export const treeIdsOf = ({ clean, buggy, caseFiles }: ExportContents): TreeIds => ({
  clean: treeId(clean),
  buggy: treeId(buggy),
  case: treeId(caseFiles),
});

/** The text of a case's report.md, which is empty if there is none. */
export const reportText = ({ files }: { files: Tree }): string =>
  decodeText(files.get('report.md')?.bytes ?? Buffer.alloc(0));

/** The report as the agent gets it: UTF-8 with plain line ends, however it was saved. */
export function reportOf({ caseFiles }: Pick<ExportContents, 'caseFiles'>): string {
  const report = reportText({ files: caseFiles });
  if (report.trim()) return report;
  throw new InputError(
    'report.md is missing or empty. Write there what a user would report, then qualify the case again.',
  );
}

export const exportFormat = ({ caseFiles }: ExportContents): Certificate['format'] =>
  caseFiles.has(`checks/${RECORD_FILE}`) ? 2 : 1;
