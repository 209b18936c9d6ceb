import type { Signature } from '../../contract/evidence.ts';
import { closest, routesOfHost } from '../design/ground.ts';
import type { Host } from '../host/host.ts';
import type { Model } from '../model/model.ts';
import { askFor, roomOf, Unusable, type Payer } from '../model/structured.ts';
import { isDoc, textIn } from '../traffic/words.ts';
import { checkCode, Plan, planFaults } from './plan.ts';
import { requestsIn } from './requests.ts';
import type { Finding } from './trial.ts';

/** A model plans the check. What its first try gets from the app goes into its one repair. Nothing, if no plan could run. */
export async function checkByModel(
  payer: Payer,
  model: Model,
  { host, signature }: { host: Host; signature: Signature },
  tryOut: (code: string) => Promise<Finding>,
): Promise<{ code: string; finding: Finding } | undefined> {
  const room = roomOf(model);
  let last: { code: string; finding: Finding } | undefined;
  try {
    await askFor(payer, model, {
      purpose: 'check',
      data: {
        signature: Object.fromEntries(
          Object.entries(signature).map(([part, text]) => [part, text.slice(0, room / 10)]),
        ),
        requests: requestsIn(signature.inputs).map(({ method, url, headers, body }) => ({
          method,
          url,
          headers,
          body,
        })),
        routes: closest(signature.inputs, routesOfHost(host)).slice(0, room / 400),
        docs: textIn(host.tree, isDoc).slice(0, room / 3),
      },
      schema: Plan,
      async check(plan) {
        const faults = planFaults(plan, signature);
        if (faults.length) return faults;
        const code = checkCode(plan, true);
        last = { code, finding: await tryOut(code) };
        return last.finding.outcome === 'BUG_NOT_REPRODUCED' ? [last.finding.message] : [];
      },
    });
  } catch (error) {
    if (!(error instanceof Unusable)) throw error;
    if (!last) payer.job.warn(`The model's check was refused. ${error.faults[0]}`);
  }
  return last;
}
