// Extracts the five parts of a signature by rules. Each part is made of the report's own words.
import type { BugSignature } from '../../../contract/evidence.ts';
import { requestsIn } from './requests.ts';

type Part = keyof BugSignature;

const HEADINGS: [Section['part'], RegExp][] = [
  ['assertion_that_fails', /^(what (did |do )?(you |i |is |was )?(the )?)?(expect|should)|^desired/],
  ['precondition', /^(pre-?conditions?|prerequisites?|set-?up|given|before you start)\b/],
  ['inputs', /reproduc|^repro\b|^steps\b|^requests?$|^what (did you do|i did)/],
  ['actual_output', /^(actual|current|observed)\b|instead|^(error( message)?|output|response|results?|got)$/],
  ['log', /^(relevant |server |error |console )?(logs?|stack|trace(back)?|console)\b/],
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
  /\b(instead|i (get|got|see|saw)|we (get|got|see)|return(s|ed|ing)?|gives?|giving|gave|getting|responds?|answers?|show(s|ing)?|comes? back|came back|fails?|failed|crash\w*|throws?)\b/i;
const ACTION =
  /\b(click\w*|open(s|ed)?|send|sent|submit\w*|enter(ed)?|typed?|search(ed|ing)? for|call(ed|ing)?|request(ed)?|creat(e|ed|ing)|add(ed)?|delet(e|ed)|go to|went to|visit\w*|navigat\w+|select(ed)?|upload\w*|ask(ed)? for)\b/i;
const QUALIFIER =
  /\b(only (happens |occurs |fails )?(when|if|after|with|on|for)|as long as|provided that|logged[- ]in as|signed[- ]in as|on a fresh|on an empty|already (exists?|ha(s|ve)))\b/i;
const VERSION =
  /\b(?:[A-Z][\w.]*|node|npm|version)(?: version)?:?[ @/]v?\d+\.\d+[\w.-]*(?<!\.)|\bv\d+\.\d+[\w.-]*(?<!\.)|\b(?:Node(?:\.js)?|Windows|macOS|Chrome|Firefox|Safari|Postgres(?:QL)?) v?\d+\b|\bTZ=[\w/+-]+/g;
/** Where a sentence turns from what happens to what should, or back, as in "It gives 2, but it should give 3". */
const CONTRAST =
  /(?:[,;] *|(?<! ) +)(?=(?:but|whereas|however|although|though|when it should|instead of|rather than)\b)|[,;] +(?=(?:i )?(?:got|get|expected|it should|should)\b)/i;

interface Section {
  /** Of a log, only the errors count. */
  part: Part | 'prose' | 'log';
  lines: string[];
}

/** The report without the comments and hints of its template, or the marks of a quoted mail. */
export function tidied(report: string): string {
  const lines = report.replace(/<!--[^]*?-->|<\/?(details|summary)>/g, '').split('\n');
  const isQuoted = lines.filter((line) => line.startsWith('>')).length > lines.filter(Boolean).length / 2;
  // In Jira, # begins an item of a list, and braces make code.
  const isJira = /^(h\d\. |\*\w[^*]*\*:?$|\{(code|noformat))/m.test(report);
  const fromJira = (line: string) =>
    line
      .replace(/^# /, '1. ')
      .replace(/^\{(code|noformat).*?\}$/, '```')
      .replace(/\{\{(.+?)\}\}(?!\})/g, '`$1`');
  return lines
    .map((line) => (isQuoted ? line.replace(/^> ?/, '') : line).trimEnd())
    .map((line) => (isJira ? fromJira(line) : line))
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
        : /^(?:(?:#{1,6}|h\d\.) +(.+)|\*\*?(\w[^*]*)\*\*?:?|(\w[\w .'?-]{1,40})(?::(?= |$)|(?<=\?)$))\s*(.*)$/.exec(
            line,
          )) ?? [];
    const heading = (marked ?? bold ?? label)?.toLowerCase().replace(/^\W+|\b\W+$/g, '');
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

export function reportTitle(report: string): string {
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
export function signatureByRules(report: string): Partial<BugSignature> {
  const underHeadings: Partial<Record<Part, string[]>> = {};
  const guessed: Partial<Record<Part, string[]>> = {};
  const into = (parts: typeof underHeadings, part: Part, text: string) =>
    text.trim() && (parts[part] ??= []).push(text.trim());

  const sections = sectionsOf(withoutCurlVerbose(report));
  for (const { part, lines } of sections) {
    const text = lines.filter((line) => !STACK_FRAME.test(line)).join('\n');
    // The versions are often a template's last field, so the report's closing words may follow them.
    const own = part === 'env' ? text.trim().replace(/\n\n\D*$/, '') : text;
    if (part !== 'prose' && part !== 'log') into(underHeadings, part, own);
    if (part === 'prose' || part === 'inputs') readProse(text, (each, words) => into(guessed, each, words));
  }

  const parts = { ...guessed, ...underHeadings };
  // A request or an error counts wherever it stands.
  if (!requestsIn((underHeadings.inputs ?? []).join('\n')).length) {
    const told = sections.flatMap(({ part, lines }) => (part === 'log' ? [] : lines)).join('\n');
    const steps = underHeadings.inputs ?? guessed.inputs?.filter((words) => !requestsIn(words).length) ?? [];
    parts.inputs = [...steps, ...failingRequests(told, guessed.actual_output?.[0])];
  }
  const errors = report.split('\n').filter((line) => ERROR_LINE.test(line) && !STACK_FRAME.test(line));
  const said = [...(parts.actual_output ?? []), ...(parts.assertion_that_fails ?? [])].join('\n');
  parts.actual_output = [
    ...(parts.actual_output ?? []),
    ...errors.map((line) => line.trim()).filter((line) => !said.includes(line)),
  ];
  return Object.fromEntries(
    Object.entries(parts).flatMap(([part, texts]) =>
      texts.length ? [[part, (part === 'inputs' ? texts : [...new Set(texts)]).join('\n')]] : [],
    ),
  );
}

/** Removes what `curl -v` prints about the connection and the request, and leaves the reply as `curl -i` prints it. */
const withoutCurlVerbose = (report: string) =>
  /^< HTTP\//m.test(report)
    ? report.replace(/^[*>]( .*)?\n|^[{}] \[\d+ bytes data\]\n|^<( |$)/gm, '')
    : report;

/**
 * Returns the requests that lead to the symptom. A request after the symptom is there for contrast, if another comes
 * before it. A body in prose stays with its request.
 */
function failingRequests(text: string, symptom = ''): string[] {
  const all = requestsIn(text);
  const at = symptom ? text.indexOf(symptom.replace(/^```\n|\n```$/g, '')) : -1;
  const before = all.filter((request) => request.at <= at);
  return (before.length ? before : all).map(({ text: spelt, body, end }) => {
    const [rest = ''] = body
      ? []
      : (/^`? (?:with|and) .*?(?=[.!?](?:\s|$)|$)/m.exec(text.slice(end, end + 500).split('\n')[0] ?? '') ??
        []);
    return spelt + (rest.split(HAPPENS)[0] ?? '').replace(/^`/, '').trimEnd();
  });
}

function readProse(text: string, add: (part: Part, words: string) => void): void {
  const commands = requestsIn(text).filter((request) => request.text.startsWith('curl'));
  const rest = commands.reduce((all, command) => all.replace(command.text, '\0'), text);
  /** A block belongs to the sentence before it, or is the output of the command before it. */
  let last: Part | undefined;
  for (const piece of rest.split(
    /((?:^ *(?:```|~~~).*\n[^]*?^ *(?:```|~~~)$)|^ *(?:\$ )?\0(?:\nHTTP\/.*(?:\n[\w-]+: .*)*\n?)?(?:\n(?:[[{<]|[ }\]]).*)*)/m,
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
      else for (const clause of sentence.split(CONTRAST)) last = readClause(clause, add) ?? last;
    }
  }
}

function readClause(clause: string, add: (part: Part, words: string) => void): Part | undefined {
  const isExpectation = SHOULD.test(clause) || /^(instead of|rather than)\b/i.test(clause);
  const at = isExpectation ? clause.search(SHOULD) : clause.search(HAPPENS);
  // "When I search for X I get Y" holds an action and an outcome.
  const action = at < 0 ? clause : clause.slice(0, at);
  const acts = ACTION.test(action);
  if (acts) add('inputs', action);
  const part = isExpectation ? 'assertion_that_fails' : at >= 0 ? 'actual_output' : undefined;
  if (part) add(part, acts || (!isExpectation && requestsIn(action).length) ? clause.slice(at) : clause);
  return part ?? (acts ? 'inputs' : undefined);
}
