// Something that may be wrong with the app, as a check that would show it. Only that check makes it a finding.
import type { FindingKind, Severity } from '../../../contract/hunt.ts';
import { Fresh, mapInputs, nextId, type Script, type Step } from '../../source/index.ts';
import type { CheckSpec } from './writer.ts';

export interface Suspect extends CheckSpec {
  kind: FindingKind;
  /** The same for each failure with one cause. */
  errorSignature: string;
  title: string;
  /** What happens, as a sentence. */
  symptom: string;
  /** The check's requests. Shrinking keeps the last. */
  script: Script;
  /** Whether a shrunk script still has what `lines` needs. */
  keeps?(script: Script): boolean;
  /** What the check does besides its requests. */
  actions?: string;
  /** The line that throws. A shrunk check must not fail on another. */
  place?: string;
  /** A 5xx, whose signature comes from what the app prints or sends with it. */
  isServerError?: boolean;
  env?: string;
  severity?: Severity;
  /** It leaves the app unfit for the next check. */
  spoils?: boolean;
}

export const lastOf = (script: Script): Step => script.at(-1) as Step;

export const hasSteps =
  (...steps: Step[]) =>
  (script: Script): boolean =>
    steps.every((step) => script.some(({ id }) => id === step.id));

/** The script, and then a step once more. What must be unique gets another value. */
export function withAgain(script: Script, step: Step): Script {
  const id = nextId(script);
  const again = mapInputs(step, (leaf) =>
    leaf instanceof Fresh ? new Fresh(new Fresh(leaf.text).numbered(id).replace(/(@|$)/, 'x$1')) : leaf,
  );
  return [...script, { ...again, id }];
}
