import type { BugSignature } from '../../../contract/evidence.ts';
import { askFor, dataBudget, UnusableAnswer, type Model, type Payer } from '../../agents/index.ts';
import { closest, isDoc, routesOfHost, textIn, type Host } from '../../source/index.ts';
import { checkCode } from './plan-code.ts';
import { Plan, planFaults } from './plan.ts';
import { requestsIn } from './requests.ts';
import type { TrialOutcome } from './trial.ts';

/**
 * Has a model plan the check. The app's answer to the first plan goes into one repair. Returns undefined if no plan
 * could run.
 */
export async function checkByModel(
  payer: Payer,
  model: Model,
  { host, signature }: { host: Host; signature: BugSignature },
  runTrial: (code: string) => Promise<TrialOutcome>,
): Promise<{ code: string; trialOutcome: TrialOutcome } | undefined> {
  const budgetChars = dataBudget(model);
  let last: { code: string; trialOutcome: TrialOutcome } | undefined;
  try {
    await askFor(payer, model, {
      purpose: 'check',
      data: {
        signature: Object.fromEntries(
          Object.entries(signature).map(([part, text]) => [part, text.slice(0, budgetChars / 10)]),
        ),
        requests: requestsIn(signature.inputs).map(({ method, url, headers, body }) => ({
          method,
          url,
          headers,
          body,
        })),
        routes: closest(signature.inputs, routesOfHost(host)).slice(0, budgetChars / 400),
        docs: textIn(host.tree, isDoc).slice(0, budgetChars / 3),
      },
      schema: Plan,
      async check(plan) {
        const faults = planFaults(plan, signature);
        if (faults.length) return faults;
        const code = checkCode(plan, true);
        last = { code, trialOutcome: await runTrial(code) };
        return last.trialOutcome.outcome === 'BUG_NOT_REPRODUCED' ? [last.trialOutcome.message] : [];
      },
    });
  } catch (error) {
    if (!(error instanceof UnusableAnswer)) throw error;
    if (!last) payer.job.warn(`The model's check was refused. ${error.faults[0]}`);
  }
  return last;
}
