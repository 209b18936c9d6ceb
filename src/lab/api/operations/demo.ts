import { join } from 'node:path';
import type { Grade, Qualification } from '../../../contract/verdict.ts';
import { getBrowser, InputError, makePatch, packagePath } from '../../core/index.ts';
import type { RunOptions } from '../../engine/index.ts';
import {
  checkExportFolder,
  exportCase,
  Grader,
  qualify,
  verifyExport,
  type Exported,
} from '../../proof/index.ts';
import type { OpenLab } from '../lab.ts';

/** Its checks use the API alone, so it runs with no browser too. */
export const DEMO_CASE = 'daily-counts-time-zone';

type Verified = Extract<Awaited<ReturnType<typeof verifyExport>>, { ok: true }>;

/** The end of one step of the demo. */
export type DemoStep =
  | { step: 'browser'; browser: boolean }
  | { step: 'qualify'; qualification: Qualification }
  | { step: 'export'; exported: Exported }
  | { step: 'verify'; verification: Verified }
  | { step: 'wrongFix' | 'rightFix'; grade: Grade };

interface DemoOptions extends RunOptions {
  out?: string;
  replace?: boolean;
  onStep: (step: DemoStep) => void;
  /** Gets the progress of a browser's download. */
  onNote: (text: string) => void;
}

interface Demo {
  ok: boolean;
  browser: boolean;
  qualification: Qualification;
  /** Absent if the case did not qualify. */
  results?: { exported: Exported; verification: Verified; wrongFix: Grade; rightFix: Grade };
}

/** Qualifies a catalog case, exports it, verifies the export, and grades a wrong fix and the right one. */
export async function runDemo(lab: OpenLab, options: DemoOptions): Promise<Demo> {
  const { out = join(lab.dir, 'demo'), replace = !options.out, onStep, onNote, ...rest } = options;
  // The bundled code is ours, and an image would need the network.
  const run = { ...rest, sandbox: rest.sandbox ?? 'local' };
  const dir = packagePath('cases', DEMO_CASE);
  await checkExportFolder(lab, dir, out, replace);
  const browser = run.sandbox === 'docker' || !!(await getBrowser(onNote));
  onStep({ step: 'browser', browser });

  const qualification = await qualify(lab, dir, run);
  if (qualification.verdict !== 'qualified') return { ok: false, browser, qualification };
  onStep({ step: 'qualify', qualification });
  const exported = await exportCase(lab, dir, out, { replace });
  onStep({ step: 'export', exported });
  const verification = await verifyExport(out);
  if (!verification.ok) throw new InputError(['does not verify', ...verification.problems].join('\n  '));
  onStep({ step: 'verify', verification });

  const grader = new Grader(lab);
  const wrongFix = await grader.grade(out, join(dir, 'probes', 'stub.patch'), run);
  onStep({ step: 'wrongFix', grade: wrongFix });
  const { buggy, clean } = (await grader.open(out)).contents;
  const rightFix = await grader.grade(out, await makePatch(buggy, clean), run);
  onStep({ step: 'rightFix', grade: rightFix });

  const ok = wrongFix.outcome === 'unresolved' && rightFix.resolved;
  return { ok, browser, qualification, results: { exported, verification, wrongFix, rightFix } };
}
