import { z } from 'zod';
import type { BugSignature } from '../../../contract/evidence.ts';
import { askFor, dataBudget, UnusableAnswer, type Model, type Payer } from '../../agents/index.ts';
import { isConcrete, marksOf } from './marks.ts';
import { requestsIn } from './requests.ts';
import { STACK_FRAME } from './rules.ts';

const quotes = (what: string) => z.array(z.string().trim().min(1)).max(20).describe(what);
const Quotes = z.object({
  inputs: quotes('The actions and requests, with their exact values'),
  precondition: quotes('The state that is needed first'),
  assertion_that_fails: quotes('What should happen'),
  actual_output: quotes('What does happen: the status, value or error'),
  env: quotes('Versions and settings'),
});

const singleSpaced = (text: string) => text.replace(/\s+/g, ' ');

/** A model may only quote the report's own words, so it can invent nothing. The parts that rules found fill its gaps. */
export async function signatureByModel(
  payer: Payer,
  model: Model,
  report: string,
  byRules: Partial<BugSignature>,
): Promise<Partial<BugSignature>> {
  const lines = report.split('\n').filter((line) => !STACK_FRAME.test(line));
  const shown = lines.join('\n').slice(0, dataBudget(model));
  try {
    const answer = await askFor(payer, model, {
      purpose: 'signature',
      data: { report: shown },
      schema: Quotes,
      check: (parts) =>
        Object.values(parts)
          .flat()
          .filter((quote) => !singleSpaced(shown).includes(singleSpaced(quote)))
          .map((quote) => `The report does not say "${quote.slice(0, 200)}". Quote it letter for letter.`),
    });
    const quoted = Object.entries(answer).flatMap(([part, all]) =>
      all.length ? [[part, all.join('\n')]] : [],
    );
    const signature: Partial<BugSignature> = {
      ...byRules,
      ...(Object.fromEntries(quoted) as Partial<BugSignature>),
    };
    // The model may quote only part of the report, which would make the check easier to satisfy. So keep what the
    // rules extracted if the quote changes the requests, or if it has no concrete output.
    const keyOf = (inputs = '') =>
      JSON.stringify(requestsIn(inputs).map(({ method, url, body }) => [method, url, body]));
    const losesRequests =
      requestsIn(byRules.inputs ?? '').length > 0 && keyOf(signature.inputs) !== keyOf(byRules.inputs);
    if (losesRequests) signature.inputs = byRules.inputs;
    if (!isConcrete(marksOf(signature)))
      signature.actual_output = byRules.actual_output ?? signature.actual_output;
    return signature;
  } catch (error) {
    if (!(error instanceof UnusableAnswer)) throw error;
    payer.job.warn(`The signature is by rules alone, since the model's was refused. ${error.faults[0]}`);
    return byRules;
  }
}

/** Returns the missing parts, without which no check can be compared with the report. */
export function missingFrom(signature: Partial<BugSignature>): (keyof BugSignature)[] {
  const needed = ['inputs', 'assertion_that_fails', 'actual_output'] as const;
  return needed.filter((part) =>
    part === 'actual_output' ? !isConcrete(marksOf(signature)) : !signature[part]?.trim(),
  );
}
