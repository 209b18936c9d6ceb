import { join } from 'node:path';
import type { FindingsLocation, FindingsReport, ReportSettings } from '../../../contract/findings.ts';
import type { Finding } from '../../../contract/hunt.ts';
import {
  chosen,
  findingCode,
  markFixed,
  openFindings,
  reportOn,
  writeFindingsReport,
} from '../../assessment/index.ts';
import type { Store } from '../../core/index.ts';

/** A host's findings, and the folder that holds them. */
export async function listFindings(
  store: Store,
  location: FindingsLocation,
): Promise<{ dir: string; findings: Finding[] }> {
  const opened = await openFindings(store, location);
  return { dir: opened.folder.dir, findings: await chosen(opened) };
}

async function openFinding(store: Store, location: FindingsLocation, id: string) {
  const opened = await openFindings(store, location);
  const [finding] = (await chosen(opened, [id])) as [Finding];
  return { folder: opened.folder, finding };
}

/** A finding by its id or the start of it, and the folder of its checks. */
export async function readFinding(
  store: Store,
  location: FindingsLocation,
  id: string,
): Promise<{ finding: Finding; checks: string }> {
  const { folder, finding } = await openFinding(store, location, id);
  return { finding, checks: join(folder.folderOf(finding.id) ?? '', 'checks') };
}

export async function readFindingCheck(
  store: Store,
  location: FindingsLocation,
  id: string,
): Promise<string> {
  const { folder, finding } = await openFinding(store, location, id);
  return findingCode(folder, finding);
}

export const markFindingsFixed = async (
  store: Store,
  location: FindingsLocation,
  ids: string[],
): Promise<Finding[]> => markFixed(await openFindings(store, location), ids);

/** Reports on one hunt or some weeks. With `out`, also writes the report's files into that new folder. */
export async function reportOnFindings(
  store: Store,
  { out, ...settings }: ReportSettings & { out?: string },
): Promise<{ report: FindingsReport; files: string[] }> {
  const report = await reportOn(await openFindings(store, settings), settings);
  return { report, files: out === undefined ? [] : await writeFindingsReport(report, out) };
}
