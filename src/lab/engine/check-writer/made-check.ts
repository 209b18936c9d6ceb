import type { Json, Script, View } from '../../source/index.ts';
import type { SiteValues } from '../mutants/site-headers.ts';

export interface Expectation {
  view: View;
  right: Json | undefined;
}

/** Why a check fails on buggy code. */
export type FailureRole =
  /** It was chosen to show the bug of the site with this number. */
  | { kind: 'witness'; site: number }
  /** It was planned as a control, but reads something that the bug changes. */
  | { kind: 'controlAffectedByBug' };

export interface MadeCheck {
  script: Script;
  /** Numbers its unique texts. */
  run: number;
  /** On clean code. */
  statuses: number[];
  expected: Expectation[];
  /** What buggy code gives in place of the one expectation. Controls have none. */
  bug?: { role: FailureRole; wrong: Json | undefined; seen: SiteValues };
}
