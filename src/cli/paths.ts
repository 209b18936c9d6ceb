import type { Command } from 'commander';
import { expandHome } from '../lab/api/index.ts';

/** The placeholders of values that are no paths, though they may begin like one. */
const NO_PATH = /[<[](text|topic|seed|glob)\b/;

const expanded = (value: unknown): unknown =>
  Array.isArray(value) ? value.map(expanded) : typeof value === 'string' ? expandHome(value) : value;

/** Reads `~` as the home folder in all of a command's arguments and options. */
export function expandPaths(command: Command): void {
  for (const [index, argument] of command.registeredArguments.entries())
    if (!NO_PATH.test(`<${argument.name()}`))
      command.processedArgs[index] = expanded(command.processedArgs[index]);
  for (const option of command.options) {
    const name = option.attributeName();
    if (!NO_PATH.test(option.flags) && command.getOptionValueSource(name) === 'cli')
      command.setOptionValueWithSource(name, expanded(command.getOptionValue(name)), 'cli');
  }
}
