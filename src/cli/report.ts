import { matchLines, WORDING_CAVEAT, WORDING_WORDS } from '../contract/evidence-words.ts';
import type { Reported, Wording } from '../contract/evidence.ts';
import { writeCaseReport as runReport } from '../lab/api/index.ts';
import { inLab, sandboxCommand, withModelOptions, type ModelFlags } from './command.ts';
import { displayPath, spentLines } from './output.ts';

const indented = (lines: string[]) => lines.map((line) => `  ${line}`);

const wordingLines = (wording: Wording) => [
  `Wording: ${WORDING_WORDS[wording.outcome]}.`,
  ...indented([...matchLines(wording), ...new Set(wording.searches.flatMap(({ error }) => error ?? []))]),
  ...(wording.outcome === 'clear' ? [WORDING_CAVEAT] : []),
];

function reportText(result: Reported): string {
  const { outcome, report, file, backup, faults, leaks, hints, wording } = result;
  const kept = backup ? ` The earlier one is ${displayPath(backup)}.` : '';
  return [
    `${report.trimEnd()}\n`,
    ...(faults.length
      ? ["The model's report was refused, and the one above stands:", ...indented(faults)]
      : []),
    ...leaks.map((leak) => `An export would be refused: the report ${leak}.`),
    ...(hints.length ? [`These words may hint at the cause: ${hints.join(', ')}.`] : []),
    ...(wording ? wordingLines(wording) : []),
    ...spentLines(result),
    ...(outcome === 'written'
      ? [`Wrote ${displayPath(file)}.${kept} Read it, then qualify the case again.`]
      : []),
    ...(outcome === 'unchanged' ? ['The report is unchanged.'] : []),
  ].join('\n');
}

export const reportCommand = withModelOptions(
  sandboxCommand('report', "write a case's report from its symptom, and check what it gives away").argument(
    '<case>',
    'a folder or a name',
  ),
  'to write it (default: the present report stands)',
)
  .option('--search', 'send three of its phrases to Tavily, to see whether they are on the web')
  .action(
    inLab(async ({ lab, run }, reference: string, options: ModelFlags & { search?: boolean }) => {
      const { model, budget, search } = options;
      const result = await runReport(lab, reference, { model, budgetUsd: budget, search, ...run });
      const wording = result.wording?.outcome;
      const isBad = result.outcome === 'refused' || result.leaks.length > 0 || wording === 'match';
      const exitCode = isBad ? 1 : search && wording === 'not_checked' ? 3 : 0;
      return { json: result, text: reportText(result), exitCode };
    }),
  );
