// A suspect is a possible bug, with the check that would show it. It becomes a finding only when that check fails.
import type { FindingKind, Severity } from '../../../contract/hunt.ts';
import { nextId, renewed, type Script, type Step } from '../../source/index.ts';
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
  /** The line of the app that throws. A shrunk check must not fail on another line. */
  place?: string;
  /** The failure is a 5xx, whose signature comes from what the app prints or replies. */
  isServerError?: boolean;
  env?: string;
  severity?: Severity;
  /** The check leaves the app in a state that would disturb the next check. */
  needsRestartAfter?: boolean;
}

export const hasSteps =
  (...steps: Step[]) =>
  (script: Script): boolean =>
    steps.every((step) => script.some(({ id }) => id === step.id));

/** Appends a step to the script once more, with new values for the texts that must be unique. */
export const withAgain = (script: Script, step: Step): Script => [
  ...script,
  { ...renewed(step, script), id: nextId(script) },
];
