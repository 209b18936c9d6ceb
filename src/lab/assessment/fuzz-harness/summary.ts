import type { HarnessEvaluation, ScoredHarness } from '../../../contract/harness.ts';
import { adviceText } from '../../core/index.ts';

export const HEADING = '# Fuzz harnesses:';

export const adviceOn = (harness: ScoredHarness): string =>
  adviceText(`${harness.file}: ${harness.verdict}`, harness, 'This harness scores');

/** Returns the text of `feedback-summary.md`. The advice quotes compiler output, so it goes in a code block. */
export function markdownSummary({ verdict, trialSeconds, harnesses, warnings }: HarnessEvaluation): string {
  const cell = (text: string) => text.replace(/[\\`*_[\]<>|]/g, '\\$&');
  const rows = harnesses.map(
    ({ file, verdict, score, reasons }) =>
      `| ${[file, verdict, String(score?.total ?? ''), reasons.map(({ code }) => code).join(', ')].map(cell).join(' | ')} |`,
  );
  const sections = harnesses.map((harness) => {
    const advice = adviceOn(harness);
    const fence = '`'.repeat(Math.max(2, ...[...advice.matchAll(/`+/g)].map(([run]) => run.length)) + 1);
    return `## ${cell(harness.name)}\n\n${fence}text\n${advice}\n${fence}`;
  });
  return `${[
    `${HEADING} ${verdict}`,
    `Trials last ${trialSeconds} s. A score of 70 is production-ready, and one under 30 is broken.`,
    ['| Harness | Verdict | Score | Reasons |', '| --- | --- | --- | --- |', ...rows].join('\n'),
    ...warnings.map((warning) => `Warning: ${cell(warning)}`),
    ...sections,
  ].join('\n\n')}\n`;
}
