import { join } from 'node:path';
import { DEMO_CASE, runDemo, type DemoStep } from '../lab/api/index.ts';
import { inLab, REPLACE_OPTION, sandboxCommand } from './command.ts';
import { exportedText } from './export.ts';
import { displayPath, gradeText, VERDICT_EXIT, verdictText } from './output.ts';
import { verificationResult } from './verify.ts';

const NO_BROWSER = 'No browser could be had, so the demo runs on the API tests alone.';

/** The result of the step that has ended, and the heading of the next. */
function stepText(ended: DemoStep): string {
  switch (ended.step) {
    case 'browser':
      return `${ended.browser ? '' : `${NO_BROWSER}\n`}1/5 Qualifying ${DEMO_CASE} on the bundled app, task-report`;
    case 'qualify':
      return `${verdictText(ended.qualification)}\n\n2/5 Exporting`;
    case 'export':
      return `${exportedText(ended.exported)}\n\n3/5 Verifying`;
    case 'verify':
      return `${verificationResult(ended.verification).text}\n\n4/5 Grading a wrong fix, which mends only the example in the report`;
    case 'wrongFix':
      return `${gradeText(ended.grade)}\n\n5/5 Grading the right fix`;
    case 'rightFix':
      return `${gradeText(ended.grade)}\n`;
  }
}

export const demoCommand = sandboxCommand(
  'demo',
  'qualify a catalog case, export it, verify it, and grade a wrong fix and the right one',
)
  .option('--out <dir>', 'where to export (default: demo/ in the workspace)')
  .option(...REPLACE_OPTION)
  .action(
    inLab(async ({ lab, run, progress }, { out, replace }: { out?: string; replace?: boolean }) => {
      const { ok, browser, qualification, results } = await runDemo(lab, {
        ...run,
        out,
        replace,
        onStep: (step) => progress.say(stepText(step)),
        onNote: (text) => progress.say(text),
      });
      if (!results) {
        const exitCode = VERDICT_EXIT[qualification.verdict];
        return { json: { ok, browser, qualification }, text: verdictText(qualification), exitCode };
      }

      const { exported, verification, wrongFix, rightFix } = results;
      const lines = [
        `The case qualified and its export verified. The wrong fix is ${wrongFix.outcome}, and the right fix is ${rightFix.outcome}.`,
        ...(browser ? [] : [NO_BROWSER]),
        `Certificate: ${displayPath(join(exported.dir, 'certificate.html'))}`,
        'Next, your own app:  bugwalk host add <dir>',
      ];
      const json = {
        ok,
        browser,
        qualification,
        export: exported,
        verification: verificationResult(verification).json,
        wrongFix,
        rightFix,
      };
      return { json, text: lines.join('\n'), exitCode: ok ? 0 : 3 };
    }),
  );
