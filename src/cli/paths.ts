import type { Command } from 'commander';
import { expandHome } from '../lab/api/index.ts';

/** Placeholders such as `<text>`, whose values are not paths even if they start with `~`. */
const NON_PATH_PLACEHOLDER = /[<[](text|topic|seed|glob)\b/;

const expandValue = (value: unknown): unknown =>
  Array.isArray(value) ? value.map(expandValue) : typeof value === 'string' ? expandHome(value) : value;

/** Reads `~` as the home folder in all of a command's arguments and options. */
export function expandPaths(command: Command): void {
  for (const [index, argument] of command.registeredArguments.entries())
    if (!NON_PATH_PLACEHOLDER.test(`<${argument.name()}`))
      command.processedArgs[index] = expandValue(command.processedArgs[index]);
  for (const option of command.options) {
    const name = option.attributeName();
    if (!NON_PATH_PLACEHOLDER.test(option.flags) && command.getOptionValueSource(name) === 'cli')
      command.setOptionValueWithSource(name, expandValue(command.getOptionValue(name)), 'cli');
  }
}
