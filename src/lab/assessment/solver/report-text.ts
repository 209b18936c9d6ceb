// Each stage's report as text, for the later stages and for people.
import type {
  Analysis,
  AuditFinding,
  AuditReport,
  AuditRule,
  FixReport,
  FixStage,
  PipelinePass,
  Review,
  TestsReport,
  Validation,
} from '../../../contract/fix.ts';
import { plural, someOf } from '../../core/index.ts';

const lines = (...parts: (string | false | string[])[]) => parts.flat().filter(Boolean).join('\n');
const bullets = (items: string[]) => items.map((item) => `- ${item}`);

export const analysisText = ({ root_cause, hypotheses, affected_files, risk, plan }: Analysis): string =>
  lines(
    `Root cause: ${root_cause}`,
    'Hypotheses:',
    bullets(
      hypotheses.map(
        ({ hypothesis, outcome, evidence }) => `${outcome.replace('_', ' ')}: ${hypothesis} (${evidence})`,
      ),
    ),
    `Affected files: ${affected_files.join(', ')}`,
    `Risk: ${risk}`,
    'Validation plan:',
    plan.map(({ priority, check }, at) => `${at + 1}. ${priority}: ${check}`),
  );

const fixText = ({ summary, changed, commands, tries }: FixReport): string =>
  lines(
    summary,
    `Changed: ${changed.join(', ') || 'nothing'}`,
    `Lint and types: ${commands.join('; ') || 'the host has no such checks'}`,
    bullets(tries.map((faults, at) => `Try ${at + 1}: ${faults.join('\n') || 'taken'}`)),
  );

export const testsText = ({ coveredBy, summary, written }: TestsReport): string =>
  coveredBy.length
    ? `The suite covers it already: ${someOf(coveredBy, 10)}.`
    : lines(summary, `Written: ${written.join(', ') || 'nothing'}`);

const RULES: Record<AuditRule, string> = {
  mocks_code_under_test: 'mocks the code under test',
  asserts_only_calls: 'asserts only on calls',
  asserts_nothing: 'asserts nothing',
  mocks_boundary: 'mocks an integration boundary',
  fakes_data_between_steps: 'fakes the data between two steps',
  not_audited: 'was not audited, as it does not parse as JavaScript or TypeScript',
};

export const findingLines = (findings: AuditFinding[]): string[] =>
  findings.map(
    ({ rule, blocks, file, line, code }) =>
      `${blocks ? 'blocks' : 'warns'}: ${file}:${line} ${RULES[rule]}${code && `: ${code}`}`,
  );

export const auditText = ({ findings, rewrites }: AuditReport): string =>
  lines(
    rewrites.length > 0 && `After ${plural(rewrites.length, 'rewrite')}:`,
    findings.length ? bullets(findingLines(findings)) : 'Nothing was found.',
  );

export const validationText = ({ steps, confidence, because, manual }: Validation): string =>
  lines(
    bullets(
      steps.map(({ priority, check, command, result, failedBefore, detail }) =>
        lines(
          `${priority} ${result.replace('_', ' ')}${failedBefore ? ', and failed before the fix' : ''}: ${check}`,
          !!command && `  $ ${command}`,
          `  ${detail}`,
        ),
      ),
    ),
    `Confidence: ${confidence}`,
    bullets(because),
    manual.length > 0 && ['A person has to test it:', ...bullets(manual)],
  );

const reviewText = ({ verdict, feedback }: Review): string =>
  `${verdict === 'approve' ? 'Approved' : 'Refused'}: ${feedback}`;

export const STAGE_TITLES: Record<FixStage, string> = {
  analyse: 'Analysis',
  fix: 'Fix',
  tests: 'Tests',
  audit: 'Audit',
  validate: 'Validation',
  review: 'Review',
};

/** The text is undefined for a stage that the pass did not finish. */
export const stageReportTexts = (pass: PipelinePass): Record<FixStage, string | undefined> => ({
  analyse: pass.analyse && analysisText(pass.analyse),
  fix: pass.fix && fixText(pass.fix),
  tests: pass.tests && testsText(pass.tests),
  audit: pass.audit && auditText(pass.audit),
  validate: pass.validate && validationText(pass.validate),
  review: pass.review && reviewText(pass.review),
});
