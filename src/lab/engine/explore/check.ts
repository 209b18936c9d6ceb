import type { Json, Script, View } from '../../source/index.ts';
import type { SiteValues } from '../mutants/mutant-copy.ts';

export interface Expectation {
  view: View;
  right: Json | undefined;
}

export interface MadeCheck {
  script: Script;
  /** Numbers its unique texts. */
  run: number;
  /** On clean code. */
  statuses: number[];
  expected: Expectation[];
  /** What the bug of site number `site` gives in place of the one expectation. Controls have none. */
  bug?: { site: number; wrong: Json | undefined; seen: SiteValues };
}
