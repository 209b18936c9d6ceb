// Finds the curl commands in a bash script or in a copy of a terminal. The text is only parsed; nothing is run.
import { parse, type Command, type Statement, type Word, type WordPart } from 'unbash';
import type { ServedRequest } from '../../../runner/protocol.cts';
import { InputError, messageOf } from '../../core/index.ts';
import { curlRequests, UNSET } from './curl-options.ts';

export const CURL_LINE = /^[^\S\n]*(?:[$%] +)?curl(?:\.exe)?\s/;
const PROMPT = /^[^\S\n]*[$%] +/;
const ASSIGNMENT = /^\s*(?:[$%] +)?(?:export +)?\w+=/;
const SKIPPED_LINE = /^\s*(#|```|$|(echo|set|sleep)\b)/;
/** A line continuation as it is pasted: with blanks after the backslash, or a terminal's `> ` on the next line. */
const PASTED_CONTINUATION = /\\[^\S\n]*\n(?:> )?/g;
const NEEDS_OTHER_TEXT = 'This takes text from a file or a command. Write the text itself.';

type Variables = Map<string, string>;

interface LogicalLine {
  source: string;
  statements: readonly Statement[];
}

export function readCurl(text: string, name: string): ServedRequest[] {
  const served: ServedRequest[] = [];
  const variables: Variables = new Map();
  const lines = text.replace(PASTED_CONTINUATION, '\\\n').split('\n');
  // In a copy of a terminal, a line with no prompt is a command's output.
  const hasPrompts = lines.some((line) => PROMPT.test(line));
  let nextUnread = 0;

  for (const [index, line] of lines.entries()) {
    if (index < nextUnread) continue;
    try {
      if (!CURL_LINE.test(`${line} `) && !ASSIGNMENT.test(line)) {
        if (SKIPPED_LINE.test(line) || (hasPrompts && !/^\s+-{1,2}[a-z]/i.test(line))) continue;
        throw new Error(
          'This is not a curl command. End the line above with \\ if it goes on here, or put # before it.',
        );
      }
      if (/\^"|[\^`]\s*$/.test(line) && !line.includes("'"))
        throw new Error('This is written for cmd or PowerShell. Use "Copy as cURL (bash)".');
      const { source, statements } = logicalLine(lines, index);
      nextUnread = index + source.split('\n').length;
      for (const command of commandsIn(statements)) served.push(...interpret(command, variables));
    } catch (error) {
      throw new InputError(`${name}:${index + 1}: ${messageOf(error)}`);
    }
  }
  return served;
}

/**
 * The line at `first` without its prompt, and the lines that a quote, a backslash or an operator joins to it. What
 * follows may be output rather than shell, so the parser gets only a window of lines, doubled until the command ends.
 */
function logicalLine(lines: string[], first: number): LogicalLine {
  for (let count = 1; ; count *= 2) {
    const window = `${lines.slice(first, first + count).join('\n')}\n`.replace(PROMPT, '');
    const whole = parse(window);
    const source = window.slice(0, firstLineEnd(window, whole.commands));
    const script = window.length - source.length > 1 ? parse(source) : whole;
    const errors = (script.errors ?? []).map(({ message }) => message);
    const isIncomplete =
      source === window || errors.some((message) => /^(unterminated|expected command)/.test(message));
    if (isIncomplete && first + count < lines.length) continue;
    if (errors.some((message) => /^unterminated .*quote/.test(message)))
      throw new Error('A quote in this command is never closed. Close it.');
    if (errors.includes("unexpected token '('")) throw new Error(NEEDS_OTHER_TEXT);
    // Other faults are tolerated: a command that is quoted in prose may be followed by `)` or the like.
    return { source, statements: script.commands };
  }
}

/** The offset of the first line break that ends a statement, or else the script's length. */
function firstLineEnd(script: string, statements: readonly Statement[]): number {
  for (const [index, { end }] of statements.entries()) {
    const offset = script.slice(end, statements[index + 1]?.pos).search(/(?<!\\)\n/);
    if (offset >= 0) return end + offset;
  }
  return script.length;
}

/** The simple commands that are listed, joined or piped on one line. Those in `$(…)` are left out. */
function commandsIn(statements: readonly Statement[]): Command[] {
  if (statements.slice(0, -1).some(({ background }) => background))
    throw new Error('An & ends the command here. Put quotes around the address.');
  const flatten = (node: Statement['command']): Command[] =>
    node.type === 'Command' ? [node] : 'commands' in node ? node.commands.flatMap(flatten) : [];
  return statements.flatMap(({ command }) => flatten(command));
}

/** Returns the requests of a curl command. An assignment updates `variables`, and any other command is ignored. */
function interpret({ name, prefix, args, redirects }: Command, variables: Variables): ServedRequest[] {
  if (name && /^curl(\.exe)?$/.test(name.value)) {
    const words = args.filter((word) => word.type === 'Word');
    if (redirects.some(({ operator }) => operator.startsWith('<')) || words.some(runsCommand))
      throw new Error(NEEDS_OTHER_TEXT);
    return curlRequests(words.map((word) => expanded(word, variables)));
  }
  for (const assignment of !name ? prefix : name.value === 'export' ? args : []) {
    if (assignment.type !== 'Assignment') continue;
    const { value } = assignment;
    // What a command would print is not known.
    if (value.type !== 'Word' || /\$\(|`/.test(value.text)) variables.delete(assignment.name);
    else variables.set(assignment.name, expanded(value, variables));
  }
  return [];
}

const runsCommand = ({ parts = [] }: Word) =>
  parts.some(({ type }) => /^(CommandExpansion|ArithmeticExpansion|ProcessSubstitution)$/.test(type));

/** A word without its quotes, and with the values of its variables. A variable with no value is marked `UNSET`. */
function expanded(node: Word | WordPart, variables: Variables): string {
  if (node.type === 'SimpleExpansion' || node.type === 'ParameterExpansion') {
    const name = node.text.replace(/^\$\{?|\}$/g, '');
    return variables.get(name) ?? `${UNSET}${name}${UNSET}`;
  }
  // Patterns and braces are not expanded: they are more likely to be `a[]=1` or unquoted JSON.
  if (node.type === 'ExtendedGlob' || node.type === 'Glob') return node.text;
  if (!('parts' in node && node.parts)) return 'value' in node ? node.value : node.text;
  const text = node.parts.map((part) => expanded(part, variables)).join('');
  return node.type === 'BraceExpansion' ? `{${text}}` : text;
}
