import { join } from 'node:path';
import {
  checkOut,
  exportCase,
  getBrowser,
  grade,
  InputError,
  makePatch,
  openExport,
  packagePath,
  qualify,
} from '../lab/api/index.ts';
import { inLab, REPLACE_OPTION, runningCommand } from './command.ts';
import { exportedText } from './export.ts';
import { displayPath, gradeText, VERDICT_EXIT, verdictText } from './output.ts';
import { verified } from './verify.ts';

/** Its checks use the API alone, so it runs with no browser too. */
const CASE = 'daily-counts-time-zone';

export const demoCommand = runningCommand(
  'demo',
  'qualify a catalog case, export it, verify it, and grade a wrong fix and the right one',
)
  .option('--out <dir>', 'where to export (default: demo/ in the workspace)')
  .option(...REPLACE_OPTION)
  .action(
    inLab(async ({ lab, run: asked, progress }, given: { out?: string; replace?: boolean }) => {
      const [out, replace] = [given.out ?? join(lab.dir, 'demo'), given.replace ?? !given.out];
      // The bundled code is ours, and an image would need the network.
      const run = { ...asked, sandbox: asked.sandbox ?? 'local' };
      const dir = packagePath('cases', CASE);
      await checkOut(lab, dir, out, replace);
      const browser = run.sandbox === 'docker' || !!(await getBrowser((text) => progress.say(text)));
      const noBrowser = 'No browser could be had, so the demo runs on the API tests alone.';
      if (!browser) progress.say(noBrowser);

      progress.say(`1/5 Qualifying ${CASE} on the bundled app, task-report`);
      const qualification = await qualify(lab, dir, run);
      if (qualification.verdict !== 'qualified') {
        const exitCode = VERDICT_EXIT[qualification.verdict];
        return { json: { ok: false, browser, qualification }, text: verdictText(qualification), exitCode };
      }
      progress.say(`${verdictText(qualification)}\n\n2/5 Exporting`);
      const exported = await exportCase(lab, dir, out, { replace });
      progress.say(`${exportedText(exported)}\n\n3/5 Verifying`);
      const verification = await verified(out);
      if (verification.exitCode) throw new InputError(verification.text);

      progress.say(
        `${verification.text}\n\n4/5 Grading a wrong fix, which mends only the example in the report`,
      );
      const wrongFix = await grade(lab, out, join(dir, 'probes', 'stub.patch'), run);
      progress.say(`${gradeText(wrongFix)}\n\n5/5 Grading the right fix`);
      const { buggy, clean } = (await openExport(lab, out)).contents;
      const rightFix = await grade(lab, out, await makePatch(buggy, clean), run);
      progress.say(`${gradeText(rightFix)}\n`);

      const ok = wrongFix.outcome === 'unresolved' && rightFix.resolved;
      const lines = [
        `The case qualified and its export verified. The wrong fix is ${wrongFix.outcome}, and the right fix is ${rightFix.outcome}.`,
        ...(browser ? [] : [noBrowser]),
        `Certificate: ${displayPath(join(exported.dir, 'certificate.html'))}`,
        'Next, your own app:  bugwalk host add <dir>',
      ];
      const json = {
        ok,
        browser,
        qualification,
        export: exported,
        verification: verification.json,
        wrongFix,
        rightFix,
      };
      return { json, text: lines.join('\n'), exitCode: ok ? 0 : 3 };
    }),
  );
