// From what ran to a rating. No model has a say in it.
import type { Analysis, AuditFinding, Priority, Validation, ValidationStep } from '../../../contract/fix.ts';

export function rate(
  steps: ValidationStep[],
  findings: AuditFinding[],
  risk: Analysis['risk'],
): Omit<Validation, 'steps'> {
  const those = (result: 'failed' | 'not_run', ...priorities: Priority[]) =>
    steps
      .filter((step) => step.result === result && priorities.includes(step.priority))
      .map(
        ({ priority, check }) => `${priority} ${result === 'failed' ? 'failed' : 'did not run'}: ${check}`,
      );
  const showing = steps.filter(({ result, failedBefore }) => result === 'passed' && failedBefore);

  const low = [...those('failed', 'P1', 'P2'), ...those('not_run', 'P1')];
  if (!showing.length) low.push('Nothing that passes now failed before the fix.');
  const medium = [...those('not_run', 'P2'), ...those('failed', 'P3')];
  if (showing.length && showing.every(({ how }) => how === 'command'))
    medium.push('Only a command shows the fix, and no test that stays with the app.');
  if (findings.length) medium.push('The audit has warnings about the tests.');

  const confidence = low.length ? 'low' : medium.length ? 'medium' : 'high';
  return {
    confidence,
    because: [...low, ...medium],
    manual: [
      ...(confidence === 'low' ? ['Confidence is low.'] : []),
      ...(confidence === 'medium' && risk === 'broad'
        ? ['The risk is broad, and confidence is not high.']
        : []),
      ...steps
        .filter(({ how }) => how === 'manual')
        .map(({ check, detail }) => `This cannot be tested automatically: ${check} (${detail})`),
    ],
  };
}
