// Finds the curl commands in a file of bash. shell-quote splits each into words; nothing is run.
import { parse, type ParseEntry } from 'shell-quote';
import type { ServedRequest } from '../../../runner/protocol.cts';
import { InputError, messageOf } from '../../core/index.ts';
import { requestsOfCurl, UNSET } from './curl-options.ts';

export const CURL_LINE = /^[^\S\n]*(?:[$%] +)?curl(?:\.exe)?\s/;
const PROMPT = /^[^\S\n]*[$%] +/;
const ASSIGNMENT = /^\s*(?:[$%] +)?(?:export +)?\w+=/;
const NO_REQUEST = /^\s*(#|```|$|(echo|set|sleep)\b)/;
/** shell-quote knows no lines. These are the spans inside which a line end does not end a command. */
const SPAN =
  /\$'[^\\']*(?:\\[^][^\\']*)*'|'[^']*'|"[^\\"]*(?:\\[^][^\\"]*)*"|\\[^\S\n]*\n(?:> )?|\\.|(?<=\s)#.*|[^]/y;

export function readCurl(text: string, name: string): ServedRequest[] {
  const served: ServedRequest[] = [];
  const variables = new Map<string, string>();
  const lines = text.split('\n');
  // In a copy of a terminal, what follows no prompt is output.
  const hasPrompts = lines.some((line) => PROMPT.test(line));
  let [offset, end] = [0, 0];

  for (const [index, line] of lines.entries()) {
    const start = offset;
    offset += line.length + 1;
    if (start < end) continue;
    try {
      if (!CURL_LINE.test(`${line} `) && !ASSIGNMENT.test(line)) {
        if (NO_REQUEST.test(line) || (hasPrompts && !/^\s+-{1,2}[a-z]/i.test(line))) continue;
        throw new Error(
          'This is not a curl command. End the line above with \\ if it goes on here, or put # before it.',
        );
      }
      if (/\^"|[\^`]\s*$/.test(line) && !line.includes("'"))
        throw new Error('This is written for cmd or PowerShell. Use "Copy as cURL (bash)".');
      let command: string;
      [command, end] = commandAt(text, start + (PROMPT.exec(line)?.[0].length ?? 0));
      const entries = parse(command, (key) =>
        key ? (variables.get(key) ?? `${UNSET}${key}${UNSET}`) : undefined,
      );
      if (!ASSIGNMENT.test(line)) served.push(...curlsIn(entries).flatMap(requestsOfCurl));
      else assign(variables, entries);
    } catch (error) {
      throw new InputError(`${name}:${index + 1}: ${messageOf(error)}`);
    }
  }
  return served;
}

/** The command as one line, and where it ends. */
function commandAt(text: string, start: number): [string, number] {
  let command = '';
  SPAN.lastIndex = start;
  for (let span; (span = SPAN.exec(text)?.[0]);) {
    if (span === '\n') return [command, SPAN.lastIndex];
    if (span === "'" || span === '"') throw new Error('A quote in this command is never closed. Close it.');
    // shell-quote would take a # inside a word for a comment.
    if (span === '#') command += "'#'";
    else if (!/^#|^\\\s*\n/.test(span)) command += span;
  }
  return [command, text.length];
}

function assign(variables: Map<string, string>, entries: ParseEntry[]): void {
  const [word, ...rest] = entries.filter((entry) => entry !== 'export').map(wordOf);
  const [, key = '', value = ''] = /^(\w+)=(.*)$/s.exec(word ?? '') ?? [];
  // What a command would print is not known.
  if (rest.length || /\$\(|`/.test(value)) variables.delete(key);
  else variables.set(key, value);
}

const wordOf = (entry: ParseEntry) =>
  typeof entry === 'string' ? entry : 'pattern' in entry ? entry.pattern : undefined;

/** The arguments of each curl among commands that are joined, piped or redirected. */
function curlsIn(entries: ParseEntry[]): string[][] {
  const commands: string[][] = [[]];
  for (const [index, entry] of entries.entries()) {
    const word = wordOf(entry);
    const op = typeof entry === 'object' && 'op' in entry ? entry.op : '';
    if (word !== undefined) commands.at(-1)?.push(word);
    else if (op === '&' && index < entries.length - 1)
      throw new Error('An & ends the command here. Put quotes around the address.');
    else if (/^[(<]/.test(op))
      throw new Error('This takes text from a file or a command. Write the text itself.');
    else {
      if (op.startsWith('>') && /^[12]$/.test(commands.at(-1)?.at(-1) ?? '')) commands.at(-1)?.pop();
      commands.push([]);
    }
  }
  return commands.filter(([first]) => /^curl(\.exe)?$/.test(first ?? '')).map((words) => words.slice(1));
}
