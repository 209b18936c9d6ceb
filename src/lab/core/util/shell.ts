import { forEachChild, parse, type Command, type SyntaxNode } from 'unbash';

/** The simple commands of a shell script, in the order of their starts. It includes those in groups and in `$(…)`. */
export function simpleCommands(script: string): Command[] {
  const commands: Command[] = [];
  function visit(node: SyntaxNode): void {
    if (node.type === 'Command') commands.push(node);
    // A script with a source of its own (nested backticks) counts its positions in that source.
    if (node.type !== 'Script' || node.source === undefined) forEachChild(node, visit);
  }
  visit(parse(script));
  return commands;
}

/** A command's program and arguments without their quotes. Variables are not expanded. */
export const commandWords = ({ name, args }: Command): string[] =>
  name ? [name, ...args].map((word) => (word.type === 'Word' ? word.value : word.text)) : [];
