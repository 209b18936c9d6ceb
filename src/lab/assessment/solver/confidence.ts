// Rates the confidence in a fix from the steps that ran. No model has a say in it.
import type { Analysis, AuditFinding, Priority, Validation, ValidationStep } from '../../../contract/fix.ts';

export function rateConfidence(
  steps: ValidationStep[],
  findings: AuditFinding[],
  risk: Analysis['risk'],
): Omit<Validation, 'steps'> {
  const describeSteps = (result: 'failed' | 'not_run', ...priorities: Priority[]) =>
    steps
      .filter((step) => step.result === result && priorities.includes(step.priority))
      .map(
        ({ priority, check }) => `${priority} ${result === 'failed' ? 'failed' : 'did not run'}: ${check}`,
      );
  const showingFix = steps.filter(({ result, failedBefore }) => result === 'passed' && failedBefore);

  const low = [...describeSteps('failed', 'P1', 'P2'), ...describeSteps('not_run', 'P1')];
  if (!showingFix.length) low.push('Nothing that passes now failed before the fix.');
  const medium = [...describeSteps('not_run', 'P2'), ...describeSteps('failed', 'P3')];
  if (showingFix.length && showingFix.every(({ how }) => how === 'command'))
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
