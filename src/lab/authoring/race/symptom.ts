import type { Check } from '../../../contract/case.ts';
import { clip } from '../../core/index.ts';
import { differingExchanges, readTraffic, type ObservedCopy } from '../../engine/index.ts';
import type { LaneContext } from './lane.ts';

const MAX_CHECKS = 4;

/**
 * Returns the referee's question: did a quick qualification show the spec's symptom? It quotes the lab's recordings,
 * not the author's claims.
 */
export async function symptomQuestion(
  { spec, bench }: LaneContext,
  checks: Check[],
  observed: ObservedCopy[],
): Promise<string> {
  const copyNamed = (id: string) => observed.find(({ spec }) => spec.id === id);
  const firstMessage = (check: Check) =>
    copyNamed('buggy')?.rounds[0]?.find(({ id }) => id === check.id)?.errors[0]?.message ?? '';
  const traffic = (copy: string, check: Check) =>
    readTraffic(bench.job.store, copyNamed(copy)?.recordings[0], check.id);

  const lines = [
    `This bug was asked for: ${spec.title}`,
    spec.behavior,
    ...(spec.grading_rule ? [`A fix is to be graded by this rule: ${spec.grading_rule}`] : []),
    '',
    'These checks fail on the app that was handed in.',
  ];
  for (const check of checks.filter(({ detects }) => detects).slice(0, MAX_CHECKS)) {
    lines.push('', `Check: ${check.title}`, clip(firstMessage(check), 1000), 'Its requests:');
    lines.push(...differingExchanges(await traffic('clean', check), await traffic('buggy', check)));
  }
  return [...lines, '', 'Is the difference between the two apps the symptom that was asked for?'].join('\n');
}
