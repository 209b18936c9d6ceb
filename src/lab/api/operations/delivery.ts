import type { Qualification } from '../../../contract/verdict.ts';
import type { RunOptions } from '../../engine/index.ts';
import { checkExportFolder, exportCase, qualify, type Exported } from '../../proof/index.ts';
import { findCase } from '../../source/index.ts';
import type { OpenLab } from '../lab.ts';

/** Admits a case on fresh copies, and exports it if it qualifies. A place in the catalog is no proof by itself. */
export async function qualifyAndExport(
  lab: OpenLab,
  reference: string,
  { out, replace, ...run }: RunOptions & { out?: string; replace?: boolean },
): Promise<{ qualification: Qualification; exported?: Exported }> {
  const { dir, name } = await findCase(lab, reference);
  const folder = out ?? `${name}-export`;
  await checkExportFolder(lab, dir, folder, replace);
  const qualification = await qualify(lab, dir, run);
  if (qualification.verdict !== 'qualified') return { qualification };
  return { qualification, exported: await exportCase(lab, dir, folder, { replace }) };
}
