import { COMMAND_GUESSES, COMMAND_RULES } from './commands.ts';
import type { HostRepair, Symptoms } from './repair.ts';
import { SETTING_GUESSES, SETTING_RULES } from './settings.ts';
import { TOOL_RULES } from './tools.ts';

/** The changes that may fix a host file, the likeliest first. */
export function repairsFor(symptoms: Symptoms): HostRepair[] {
  // A few failed tests are no reason to install again.
  const tools = symptoms.stage === 'done' && !symptoms.poor ? [] : TOOL_RULES;
  return [tools, SETTING_RULES, COMMAND_RULES, SETTING_GUESSES, COMMAND_GUESSES]
    .flat()
    .flatMap((rule) => rule(symptoms));
}
