import { withoutBom } from '../util/decode.ts';
import { InputError } from '../util/errors.ts';

/** One file's part of a patch. Its text is Latin-1, one character a byte, so that any bytes survive. */
export interface Section {
  header: string[];
  /** Each `@@` line and all that follows it, prose included. */
  hunks: string[][];
  /** The lines after `GIT binary patch`. */
  binary?: string[];
  /** The number of commits and fences before the section. Sections with the same number apply as one step. */
  step: number;
  fenced: boolean;
}

const FENCE = /^( *)(?:`{3,}[^`]*|~{3,}[^~]*)$/;
const COMMIT = /^(?:From|commit) [0-9a-f]{7,64}\b/;
const HUNK = /^@@(?: |$)/;
const GIT_HEADER =
  /^(?:(?:old|new|new file|deleted file) mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|index|Binary files) /;
const ONE_LINE_SECTION = /^(?:Binary files .+ differ|Only in \S+: .+)$/;
const OTHER_FORMAT =
  /^(?:diff --(?:cc|combined) |\*{15}$|\*\*\* (?:Add|Update|Delete) File: |\d+(?:,\d+)?[acd]\d+(?:,\d+)?$)/;
const STRAY_HUNK = /^[\s>]*(?:@@ -\d|diff --git )/;

/**
 * Splits a submitted patch into one section for each file, leaving out Markdown fences and the prose around them.
 * `unread` is the number of the first line that holds a change but belongs to no section.
 */
export function splitPatch(patch: Buffer, maxFiles: number): { sections: Section[]; unread?: number } {
  const whole = withoutBom(patch).toString('latin1');
  const lines = whole.split(whole.includes('\n') ? '\n' : '\r');
  if (lines.at(-1) === '') lines.pop();
  const sections: Section[] = [];
  let current: Section | undefined;
  let unread: number | undefined;
  let fenceIndent: number | undefined;
  let step = 0;
  let savedWithCrlf = false;
  let inCommitMessage = false;

  const rawAt = (index: number) => dedent(lines[index] ?? '', fenceIndent ?? 0);
  const textAt = (index: number) => withoutCr(rawAt(index));

  function startSection(index: number): Section {
    if (sections.length >= maxFiles) throw tooManyFiles(maxFiles);
    const section = { header: [], hunks: [], step, fenced: fenceIndent !== undefined };
    sections.push(section);
    savedWithCrlf = rawAt(index).endsWith('\r');
    inCommitMessage = false;
    return section;
  }

  /** Inside a hunk, `--- x` and `+++ y` may be changed lines. They name a file only if a hunk follows. */
  function namesAt(index: number): boolean {
    if (!textAt(index).startsWith('--- ') || !textAt(index + 1).startsWith('+++ ')) return false;
    return !current?.hunks.length || HUNK.test(textAt(index + 2) || textAt(index + 3));
  }

  /** Whether a line is the rest of a hunk that a fence has cut short. */
  const isStrayAddition = (text: string) =>
    sections.length > 0 && fenceIndent === undefined && !inCommitMessage && /^\+(?! \S|[\d=-])/.test(text);

  for (let index = 0; index < lines.length; index++) {
    const text = textAt(index);
    const indent = FENCE.exec(text)?.[1]?.length;
    const body = current?.binary ?? current?.hunks.at(-1);
    // An indented fence inside a hunk is a context line of a Markdown file.
    if (indent === 0 || (indent !== undefined && !body && !inCommitMessage)) {
      fenceIndent = fenceIndent === undefined ? indent : undefined;
      current = undefined;
      step++;
    } else if (COMMIT.test(text)) {
      current = undefined;
      inCommitMessage = true;
      step++;
    } else if (text.startsWith('diff --git ')) {
      current = startSection(index);
      current.header.push(text);
    } else if (namesAt(index)) {
      const names = [text, textAt(index + 1)];
      if (!current || body || !continues(current, names)) current = startSection(index);
      current.header.push(...names);
      index++;
    } else if (current && !body && GIT_HEADER.test(text) && isAboutSameFile(current, text)) {
      current.header.push(text);
    } else if (ONE_LINE_SECTION.test(text)) {
      startSection(index).header.push(text);
      current = undefined;
    } else if (current && !body && text === 'GIT binary patch') {
      current.binary = [];
    } else if (HUNK.test(text)) {
      if (current && !current.binary) current.hunks.push([text]);
      else unread ??= index + 1;
    } else if (OTHER_FORMAT.test(text) || (!body && !inCommitMessage && STRAY_HUNK.test(text))) {
      unread ??= index + 1;
    } else if (body) {
      body.push(savedWithCrlf ? text : rawAt(index));
    } else if (current ? /^(?:\+|-[^-\s])/.test(text) : isStrayAddition(text)) {
      unread ??= index + 1;
    }
  }
  return { sections, unread };
}

export const tooManyFiles = (limit: number): InputError =>
  new InputError(`The patch touches over ${limit} files, which is the limit. Leave out generated files.`);

export const withoutCr = (line: string): string => (line.endsWith('\r') ? line.slice(0, -1) : line);

const dedent = (line: string, limit: number): string =>
  limit === 0 ? line : line.slice(Math.min(limit, line.search(/[^ ]|$/)));

/** A git section may end with its header (a mode change, say), and a plain section follow at once. */
function continues({ header }: Section, names: string[]): boolean {
  if (header.at(-1)?.startsWith('+++ ')) return false;
  return names.some((line) => {
    const name = line.slice(4).split('\t')[0]?.trim();
    return [' ', ' a/', ' b/'].some((start) => `${header[0]} `.includes(`${start}${name} `));
  });
}

function isAboutSameFile({ header }: Section, line: string): boolean {
  const names = /^Binary files (.+) differ$/.exec(line)?.[1];
  return !names || names.split(' and ').some((name) => header[0]?.includes(name));
}
