import type { Advice, Score } from '../../../contract/advice.ts';

/** Formats advice for the author of a case. `scores` is the phrase before the total, such as "Your checks score". */
export function adviceText(
  headline: string,
  { reasons, warnings, score }: Omit<Advice, 'score'> & { score: Score | null },
  scores: string,
): string {
  const faults = [
    ...reasons.map(({ code, message }) => `${code}: ${message}`),
    ...warnings.map((warning) => `warning: ${warning}`),
  ];
  const points = score
    ? [
        `${scores} ${score.total} of 100.`,
        ...score.parts.map(({ name, points, of, note }) => `- ${name}: ${points} of ${of} (${note})`),
      ]
    : [];
  return [headline, faults.join('\n'), points.join('\n')].filter(Boolean).join('\n\n');
}
