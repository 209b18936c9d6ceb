// Automatic checks on a bug report: whether its values are the recorded ones, and whether it reveals the cause.
import { posix } from 'node:path';
import { fileChanges, findLeaks, someOf, wholeWordPattern, type LeakContext } from '../../core/index.ts';
import { NOTHING, proseTokens, tokens } from '../../engine/index.ts';
import type { Symptom } from './symptom.ts';

export interface WrittenReport {
  title: string;
  story: string;
  /** What the two values describe, such as "the number of tasks". */
  subject: string;
  expected: string;
  observed: string;
}

/** "One" is left out, because it is usually not a number. */
const NUMBER_WORDS = Object.entries({
  ...{
    zero: 0,
    two: 2,
    three: 3,
    four: 4,
    five: 5,
    six: 6,
    seven: 7,
    eight: 8,
    nine: 9,
    ten: 10,
    eleven: 11,
    twelve: 12,
  },
  ...{
    dozen: 12,
    thirteen: 13,
    fourteen: 14,
    fifteen: 15,
    sixteen: 16,
    seventeen: 17,
    eighteen: 18,
    nineteen: 19,
  },
  ...{
    twenty: 20,
    thirty: 30,
    forty: 40,
    fifty: 50,
    sixty: 60,
    seventy: 70,
    eighty: 80,
    ninety: 90,
    hundred: 100,
    thousand: 1000,
  },
});

/** Returns the numbers in a text, so that `03` in a date, "3" and "three" all compare equal. */
function numbersIn(text: string): number[] {
  const spelledOut = NUMBER_WORDS.flatMap(([name, number]) =>
    new RegExp(wholeWordPattern(name), 'i').test(text) ? number : [],
  );
  const digits = text.replace(/(?<=\d),(?=\d{3}\b)/g, '').match(/((?<![\w:])-)?\d+(\.\d+)?/g) ?? [];
  return [...spelledOut, ...digits.map(Number)];
}

const withoutLayout = (value: string) =>
  value.replace(/^`+|`+$/g, '').replace(/("(?:\\.|[^"\\])*")|\s+/g, '$1');
const CLAIM =
  /\b(expect\w*|instead of|rather than|should (be|have|show)|got|gives|gave|shows|returns)( to be| only| just)? +[`"[{\d-]/i;

/**
 * Returns the errors in a report's values. They reveal nothing about the cause, so the model may see them. Code writes
 * the sentence that says which value was expected and which observed, and the prose must not make its own claims about
 * that.
 */
export function wrongValues({ expected, observed, ...rest }: WrittenReport, symptom: Symptom): string[] {
  const requests = decoded(symptom.requests.join('\n'));
  const prose = Object.values(rest).join('\n');
  const [said, sent] = [prose, requests].map(proseTokens);
  const given = { expected, observed };
  const faults = (['expected', 'observed'] as const).flatMap((role) => {
    const value = symptom[role];
    if (withoutLayout(given[role]) !== withoutLayout(value))
      return `\`${role}\` must be exactly the ${role} value: ${value}`;
    const isRepeated =
      value !== NOTHING &&
      tokens(value).trim() &&
      said?.includes(tokens(value)) &&
      !sent?.includes(tokens(value));
    return isRepeated ? `Give ${value} only as \`${role}\`, and not in the prose.` : [];
  });
  if (CLAIM.test(prose))
    faults.push('The prose may not say which value was expected or came. Code adds that.');

  const known = new Set([...numbersIn(requests), ...(requests.match(/\d+/g) ?? []).map(Number)]);
  const unknown = [...new Set(numbersIn(prose))].filter((each) => !known.has(each));
  if (unknown.length)
    faults.push(`The number ${someOf(unknown.map(String), 10)} is not in the requests. Leave it out.`);
  return faults;
}

function decoded(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (bytes) =>
    Buffer.from(bytes.replaceAll('%', ''), 'hex').toString(),
  );
}

export interface HiddenDetails extends LeakContext {
  titles: string[];
  isSource: (path: string) => boolean;
  /** What a user can see anyway: requests and replies. */
  visible: string;
}

const normalised = (text: string) => text.normalize().toLowerCase().replace(/\s+/g, ' ');
const changedCode = ({ clean, buggy }: LeakContext) =>
  fileChanges(clean, buggy)
    .flatMap(({ blocks }) => blocks.flatMap(({ removed, added }) => [...removed, ...added]))
    .join('\n');

/**
 * Returns the hidden details that a report reveals. Stricter than an export's audit, which has to accept reports that
 * people wrote.
 */
export function leaksIn(report: string, hidden: HiddenDetails): string[] {
  const { clean, titles, isSource, visible } = hidden;
  const reveals = (name: string, after = '', flags = '') =>
    new RegExp(wholeWordPattern(name) + after, flags).test(report) &&
    !visible.toLowerCase().includes(name.toLowerCase());
  const namesFile = (path: string) =>
    reveals(posix.basename(path), '', 'i') ||
    (path.includes('/') && reveals(path.replace(/\.\w+$/, ''), '', 'i'));
  const paths = [...clean.keys()].filter((path) => isSource(path) && /\.\w+$/.test(path));
  // A name that is also a plain word counts only where it is written as code.
  const namesCode = (name: string) =>
    reveals(name, /[a-z][A-Z]|\w[_.]\w/.test(name) ? '' : '(?=\\()') ||
    (report.includes(`\`${name}\``) && reveals(name));
  const code = changedCode(hidden);
  const names = new Set([
    ...(code.match(/[A-Za-z_]\w+/g) ?? []),
    ...(code.match(/[A-Za-z_]\w+\.[A-Za-z_]\w+/g) ?? []),
  ]);
  return [
    ...findLeaks(report, hidden),
    ...paths.filter(namesFile).map((path) => `names the file ${path}`),
    ...[...names].filter(namesCode).map((name) => `names ${name} from the changed code`),
    ...titles
      .filter(
        (title) =>
          title.includes(' ') && normalised(report).includes(normalised(title)) && !visible.includes(title),
      )
      .map((title) => `holds the title of the check "${title}"`),
  ].filter((leak, index, all) => all.indexOf(leak) === index);
}

const CAUSE_WORDS =
  /\b(cach(e[ds]?|ing)|invalidat\w+|race condition|mutex|lock(s|ing)?|transaction|off[- ]by[- ]one|regex\w*|regular expression|await|async\w*|promise|null check|falsy|truthy|undefined|function|variable|argument|loop|operator|comparison|sql|trim(s|med|ming)?|lower-?cas\w+|clamp\w*|tie-?break\w*|hard-?coded|because|caused by|root cause|probably|seems to|looks like|forg[oe]t\w*|in the code)\b/gi;

/** Returns words that suggest a cause, or that occur on only one side of the changed code. A person reviews them. */
export function hintsIn(report: string, hidden: LeakContext): string[] {
  const prose = report.replace(/(`+)[^]*?\1/g, ' ');
  const split = (code: string) => code.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase();
  const wordsIn = (code: string) => new Set(split(code).match(/[a-z]{4,}/g));
  const touched = fileChanges(hidden.clean, hidden.buggy).flatMap(({ blocks }) => blocks);
  const [removed, added] = [touched.flatMap((each) => each.removed), touched.flatMap((each) => each.added)];
  const [before, after] = [wordsIn(removed.join('\n')), wordsIn(added.join('\n'))];
  const quoted = wordsIn(report.match(/(`+)[^]*?\1/g)?.join(' ') ?? '');
  const changed = [...wordsIn(prose)].filter(
    (each) => before.has(each) !== after.has(each) && !quoted.has(each) && !COMMON_WORDS.test(each),
  );
  return [...new Set([...(prose.match(CAUSE_WORDS) ?? []).map((each) => each.toLowerCase()), ...changed])];
}

const COMMON_WORDS =
  /^(return|const|this|that|with|from|then|when|else|have|each|every|some|other|time|same|first|last|request|reply)$/;
