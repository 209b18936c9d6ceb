// The five parts of a signature, by rules. Each is made of the report's own words.
import type { Signature } from '../../contract/evidence.ts';
import { requestsIn } from './requests.ts';

type Part = keyof Signature;

const HEADINGS: [Part | 'prose', RegExp][] = [
  ['assertion_that_fails', /^(what (did |do )?(you |i |is |was )?(the )?)?(expect|should)|^desired/],
  ['precondition', /^(pre-?conditions?|prerequisites?|set-?up|given|before you start)\b/],
  ['inputs', /reproduc|^repro\b|^steps\b|^requests?$|^what (did you do|i did)/],
  [
    'actual_output',
    /^(actual|current|observed)\b|instead|^(relevant )?(log|error|stack|trace|console|server log)|^(output|response|results?|got)$/,
  ],
  [
    'env',
    /^(your )?(environment|system|desktop|smartphone|platform|os|browsers?|node(\.js)?|database|runtime)\b|versions?\b/,
  ],
  [
    'prose',
    /^(describe|description|summary|what happened|bug|problem|issue|additional|screenshots?|context|notes?|anything else)\b/,
  ],
];

/** What issue templates leave when nobody fills them in. */
const UNFILLED =
  /^(_?no response_?|n\/a|none|-+|a clear and concise description.*|steps to reproduce the behavior:|if applicable, add.*|add any other context.*|(\d+\.|-) *((go to|click on|scroll down to) '\.+'|see error)?|.*\[e\.g\..*\]|[-*] \[[ x]\] .*)$/i;

const ERROR_LINE =
  /\b[A-Z]\w*(Error|Exception)\b ?[:[]|^\s*(Error|ERROR|FATAL|panic):|^Traceback|^<? ?HTTP\/[\d.]+ \d{3}/;
export const STACK_FRAME = /^\s*(at .*(:\d+:\d+\)?|\(<anonymous>\)|\(native\))\s*\{?|File ".*", line \d+.*)$/;
const SHOULD = /\b(should(n't)?|expect(ed|ing|s)?|ought to|supposed to|must)\b/i;
const HAPPENS =
  /\b(instead|i (get|got|see|saw)|we (get|got|see)|returns?|returned|gives?|gave|responds?|answers?|shows?|comes? back|came back|fails?|failed|crash\w*|throws?)\b/i;
const ACTION =
  /\b(click\w*|open(s|ed)?|send|sent|submit\w*|enter(ed)?|typed?|search(ed|ing)? for|call(ed|ing)?|request(ed)?|creat(e|ed|ing)|add(ed)?|delet(e|ed)|go to|went to|visit\w*|navigat\w+|select(ed)?|upload\w*|ask(ed)? for)\b/i;
const QUALIFIER =
  /\b(only (happens |occurs |fails )?(when|if|after|with|on|for)|as long as|provided that|logged[- ]in as|signed[- ]in as|on a fresh|on an empty|already (exists?|ha(s|ve)))\b/i;
const VERSION =
  /\b(?:[A-Z][\w.]*|node|npm|version)(?: version)?:?[ @/]v?\d+\.\d+[\w.-]*(?<!\.)|\bv\d+\.\d+[\w.-]*(?<!\.)|\b(?:Node(?:\.js)?|Windows|macOS|Chrome|Firefox|Safari|Postgres(?:QL)?) v?\d+\b|\bTZ=[\w/+-]+/g;
/** "It gives 2, but it should give 3", and the reverse. */
const TURN =
  /(?:[,;] *| +)(?=(?:but|whereas|however|although|though|when it should|instead of|rather than)\b)|[,;] +(?=(?:i )?(?:got|get|expected|it should|should)\b)/i;

interface Section {
  part: Part | 'prose';
  lines: string[];
}

/** The report without the comments and hints of its template, or the marks of a quoted mail. */
export function tidied(report: string): string {
  const lines = report.replace(/<!--[^]*?-->|<\/?(details|summary)>/g, '').split('\n');
  const isQuoted = lines.filter((line) => line.startsWith('>')).length > lines.filter(Boolean).length / 2;
  return lines
    .map((line) => (isQuoted ? line.replace(/^> ?/, '') : line).trimEnd())
    .filter((line) => !line || !UNFILLED.test(line.trim()))
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

function sectionsOf(report: string): Section[] {
  const sections: Section[] = [{ part: 'prose', lines: [] }];
  let inFence = false;
  for (const line of report.split('\n')) {
    if (/^\s*(```|~~~)[\w-]*$/.test(line)) inFence = !inFence;
    const [, marked, bold, label, rest = ''] =
      (inFence
        ? undefined
        : /^(?:(?:#{1,6}|h\d\.) +(.+)|\*\*([^*]+)\*\*:?|(\w[\w .'?-]{1,40})(?::(?= |$)|(?<=\?)$))\s*(.*)$/.exec(
            line,
          )) ?? [];
    const heading = (marked ?? bold ?? label)?.toLowerCase().replace(/^\W+|\W+$/g, '');
    const isSentence = !!label && (label.split(' ').length > 4 || /^(error|i |it |we )/i.test(label));
    const part =
      heading && !isSentence ? HEADINGS.find(([, pattern]) => pattern.test(heading))?.[0] : undefined;
    // `Node: 20` means little without its label.
    const first = part === 'env' && rest ? line : rest;
    if (part) sections.push({ part, lines: [first] });
    else if (marked)
      sections.push({ part: 'prose', lines: sections.length > 1 || sections[0]?.lines.length ? [] : [''] });
    else sections.at(-1)?.lines.push(line);
    // A label with its value is over at the next blank line.
    if (!line && !inFence && sections.at(-1)?.lines[0] && sections.at(-1)?.part !== 'prose')
      sections.push({ part: 'prose', lines: [] });
  }
  return sections;
}

export function titleOf(report: string): string {
  const lines = report
    .split('\n')
    .map((line) => line.replace(/^(#+|title:|subject:|\[bug\]:?| )+|\*\*/gi, '').trim());
  const isHeading = (line: string) => HEADINGS.some(([, pattern]) => pattern.test(line.toLowerCase()));
  const first = lines.find(
    (line) => /^\p{L}.* .* /u.test(line) && !(isHeading(line) && line.length < 40) && !/^curl/.test(line),
  );
  return (first?.split(/(?<=[.!?]) /)[0] ?? 'A reported bug').slice(0, 120);
}

/** Parts that the report does not give are left out. */
export function signatureByRules(report: string): Partial<Signature> {
  const headed: Partial<Record<Part, string[]>> = {};
  const guessed: Partial<Record<Part, string[]>> = {};
  const into = (parts: typeof headed, part: Part, text: string) =>
    text.trim() && (parts[part] ??= []).push(text.trim());

  for (const { part, lines } of sectionsOf(report)) {
    const text = lines.filter((line) => !STACK_FRAME.test(line)).join('\n');
    // Versions are often a template's last field, and so have the closing words below them.
    const own = part === 'env' ? text.trim().replace(/\n\n\D*$/, '') : text;
    if (part !== 'prose') into(headed, part, own);
    if (part === 'prose' || part === 'inputs') readProse(text, (each, words) => into(guessed, each, words));
  }

  const parts = { ...guessed, ...headed };
  // A command or an error counts wherever it stands.
  const given = requestsIn((parts.inputs ?? []).join('\n'));
  const requests = requestsIn(report).map(({ text }) => text);
  if (!headed.inputs && requests.length) parts.inputs = requests;
  else if (!given.length) parts.inputs = [...(parts.inputs ?? []), ...requests];
  const errors = report.split('\n').filter((line) => ERROR_LINE.test(line) && !STACK_FRAME.test(line));
  const said = [...(parts.actual_output ?? []), ...(parts.assertion_that_fails ?? [])].join('\n');
  parts.actual_output = [
    ...(parts.actual_output ?? []),
    ...errors.map((line) => line.trim()).filter((line) => !said.includes(line)),
  ];
  return Object.fromEntries(
    Object.entries(parts).flatMap(([part, texts]) =>
      texts.length ? [[part, [...new Set(texts)].join('\n')]] : [],
    ),
  );
}

function readProse(text: string, add: (part: Part, words: string) => void): void {
  const commands = requestsIn(text).filter((request) => request.text.startsWith('curl'));
  const rest = commands.reduce((all, command) => all.replace(command.text, '\0'), text);
  /** A block belongs to the sentence before it, or is the output of the command before it. */
  let last: Part | undefined;
  for (const piece of rest.split(
    /((?:^ *(?:```|~~~).*\n[^]*?^ *(?:```|~~~)$)|^ *(?:\$ )?\0(?:\n(?:[[{<]|HTTP\/|[ }\]]).*)*)/m,
  )) {
    if (/^ *(```|~~~|(\$ )?\0)/.test(piece)) {
      const output = piece.replace(/^ *(```|~~~).*$/gm, '').split('\0');
      const part = output.length > 1 ? 'actual_output' : last;
      const shown = output.at(-1)?.trim();
      if (part && shown) add(part, `\`\`\`\n${shown}\n\`\`\``);
      continue;
    }
    for (const sentence of piece.replaceAll('\0', '').split(/(?<=[.!?])\s+(?=[A-Z`])|\n(?![a-z])/)) {
      sentence
        .match(VERSION)
        ?.filter((each) => !each.startsWith('HTTP'))
        .forEach((each) => add('env', each));
      if (QUALIFIER.test(sentence)) add('precondition', sentence);
      if (ERROR_LINE.test(sentence) && !SHOULD.test(sentence)) add('actual_output', sentence);
      else for (const clause of sentence.split(TURN)) last = readClause(clause, add) ?? last;
    }
  }
}

function readClause(clause: string, add: (part: Part, words: string) => void): Part | undefined {
  const isWish = SHOULD.test(clause) || /^(instead of|rather than)\b/i.test(clause);
  const at = isWish ? clause.search(SHOULD) : clause.search(HAPPENS);
  // "When I search for X I get Y" holds an action and an outcome.
  const action = at < 0 ? clause : clause.slice(0, at);
  const acts = ACTION.test(action);
  if (acts) add('inputs', action);
  const part = isWish ? 'assertion_that_fails' : at >= 0 ? 'actual_output' : undefined;
  if (part) add(part, acts || (!isWish && requestsIn(action).length) ? clause.slice(at) : clause);
  return part ?? (acts ? 'inputs' : undefined);
}
