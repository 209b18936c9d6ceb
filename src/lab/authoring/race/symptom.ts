import { z } from 'zod';
import type { Check } from '../../../contract/case.ts';
import type { Entry } from '../../../contract/events.ts';
import { Exchange } from '../../../contract/observations.ts';
import { clip } from '../../core/index.ts';
import { differingExchanges } from '../../engine/index.ts';
import type { LaneContext } from './lane.ts';

const MOST_CHECKS = 4;

/** Asks whether a quick qualification showed the spec's symptom. It quotes what the lab recorded, not what the author claims. */
export async function symptomQuestion(
  { spec, bench }: LaneContext,
  checks: Check[],
  entries: Entry[],
): Promise<string> {
  const results = entries.filter((entry) => entry.type === 'check_ran');
  const resultOf = (copy: string, check: Check) =>
    results.find((entry) => entry.copy === copy && entry.check === check.id);
  async function traffic(copy: string, check: Check): Promise<Exchange[]> {
    const hash = resultOf(copy, check)?.traffic;
    return hash ? z.array(Exchange).parse(JSON.parse(String(await bench.job.store.blobs.get(hash)))) : [];
  }

  const lines = [
    `This bug was asked for: ${spec.title}`,
    spec.behavior,
    ...(spec.grading_rule ? [`A fix is to be graded by this rule: ${spec.grading_rule}`] : []),
    '',
    'These checks fail on the app that was handed in.',
  ];
  for (const check of checks.filter(({ detects }) => detects).slice(0, MOST_CHECKS)) {
    lines.push(
      '',
      `Check: ${check.title}`,
      clip(resultOf('buggy', check)?.message ?? '', 1000),
      'Its requests:',
    );
    lines.push(...differingExchanges(await traffic('clean', check), await traffic('buggy', check)));
  }
  return [...lines, '', 'Is the difference between the two apps the symptom that was asked for?'].join('\n');
}
