// The screens import this file, so it has no schemas: zod needs `eval`, which their content security policy forbids.
import type { BugSignature, Wording } from './evidence.ts';
import type { IdeaScope } from './race.ts';

export const HARVEST_STAGES = ['commits', 'fixes', 'small', 'confirmed', 'proposed', 'kept'] as const;

export const WORDING_WORDS: Record<Wording['outcome'], string> = {
  match: 'a phrase of the report is on the web',
  clear: 'none of the phrases searched for is on the web',
  not_checked: 'not checked',
};

export const WORDING_CAVEAT =
  "The search for the report's phrases tests wording, not novelty: the same bug may be known in other words.";

export const SIGNATURE_QUESTIONS: Record<keyof BugSignature, string> = {
  inputs: 'What exactly was sent or done?',
  precondition: 'What state is needed first?',
  assertion_that_fails: 'What should have happened?',
  actual_output: 'What exactly came out? Give a status, a value or an error message.',
  env: 'Which versions or settings does it depend on?',
};

export const STANDING_WORDS: Record<IdeaScope, string> = {
  qualified_before: 'qualified before',
  not_measured: 'not measured yet',
  out_of_scope: 'out of scope',
};

export const matchLines = ({ searches }: Wording): string[] =>
  searches.flatMap(({ phrase, matches }) => matches.slice(0, 3).map(({ url }) => `"${phrase}" is on ${url}`));
