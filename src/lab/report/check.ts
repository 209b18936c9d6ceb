// What code can tell of a report: whether its values are the recorded ones, and what it gives away.
import { posix } from 'node:path';
import { someOf } from '../base/text.ts';
import { fileChanges } from '../patch/changes.ts';
import { word } from '../patch/code.ts';
import { findLeaks, type LeakContext } from '../patch/leaks.ts';
import { tokens } from '../qualify/declared.ts';
import type { Symptom } from './symptom.ts';

export interface Written {
  title: string;
  story: string;
  expected: string;
  observed: string;
}

const NUMBER_WORDS = 'two three four five six seven eight nine ten eleven twelve'.split(' ');

/** `03` in a date is the 3 of prose, and "three" is 3 too. */
function numbersIn(text: string): string[] {
  const spelt = NUMBER_WORDS.flatMap((name, index) =>
    new RegExp(word(name), 'i').test(text) ? index + 2 : [],
  );
  const digits = text.replace(/(?<=\d),(?=\d{3}\b)/g, '').match(/\d+/g) ?? [];
  return [...spelt, ...digits].map((number) => String(number).replace(/^0+(?=\d)/, ''));
}

/** Faults in its values. They tell nothing of the cause, so the model may read them. */
export function wrongValues(written: Written, symptom: Symptom): string[] {
  const requests = symptom.requests.join('\n');
  const roles = [
    ['expected', 'observed'],
    ['observed', 'expected'],
  ] as const;
  const faults = roles.flatMap(([role, other]) => {
    const [own, wrong] = [tokens(symptom[role]), tokens(symptom[other])];
    const quoted = [...written[role].matchAll(/(`+)(.+?)\1/gs)].map(([, , code = '']) => tokens(code));
    if (!quoted.includes(own))
      return `\`${role}\` must give the ${role} value, whole and in backticks: ${symptom[role]}`;
    const prose = tokens(written[role].replace(/(`+).+?\1|\.(?!\d)/gs, ' '));
    const isBare = prose.includes(wrong) && !tokens(requests).includes(wrong);
    return (own !== wrong && quoted.includes(wrong)) || isBare
      ? `\`${role}\` may not give the ${other} value.`
      : [];
  });

  // The replies hold numbers enough to excuse any, so only the requests and the two values count.
  const text = [requests, decoded(requests), symptom.expected, symptom.observed].join('\n');
  const known = new Set([...numbersIn(text), ...(text.match(/\d+/g) ?? [])]);
  const unknown = [...new Set(numbersIn(Object.values(written).join('\n')))].filter(
    (each) => !known.has(each),
  );
  if (unknown.length)
    faults.push(
      `The number ${someOf(unknown, 10)} is in neither the requests nor the two values. Leave it out.`,
    );
  return faults;
}

function decoded(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (bytes) =>
    Buffer.from(bytes.replaceAll('%', ''), 'hex').toString(),
  );
}

export interface Secrets extends LeakContext {
  titles: string[];
  isSource: (path: string) => boolean;
  /** What a user can see anyway: requests and replies. */
  visible: string;
}

const plain = (text: string) => text.normalize().toLowerCase().replace(/\s+/g, ' ');
const changedCode = ({ clean, buggy }: LeakContext) =>
  fileChanges(clean, buggy)
    .flatMap(({ blocks }) => blocks.flatMap(({ removed, added }) => [...removed, ...added]))
    .join('\n');

/** Stricter than an export's audit, which has to let people's own reports pass. */
export function leaksIn(report: string, secrets: Secrets): string[] {
  const { clean, titles, isSource, visible } = secrets;
  const says = (name: string) => new RegExp(word(name)).test(report) && !visible.includes(name);
  const paths = [...clean.keys()].filter((path) => isSource(path) && /\.\w+$/.test(path));
  const names = new Set(changedCode(secrets).match(/\b[a-z]\w*(?:[A-Z]|_[a-z])\w*/g));
  return [
    ...findLeaks(report, secrets),
    ...paths.filter((path) => says(posix.basename(path))).map((path) => `names the file ${path}`),
    ...[...names].filter(says).map((name) => `names ${name} from the changed code`),
    ...titles
      .filter(
        (title) => title.includes(' ') && plain(report).includes(plain(title)) && !visible.includes(title),
      )
      .map((title) => `holds the title of the check "${title}"`),
  ].filter((leak, index, all) => all.indexOf(leak) === index);
}

const CAUSES =
  /\b(cach(e[ds]?|ing)|invalidat\w+|race condition|mutex|lock(s|ing)?|transaction|off[- ]by[- ]one|regex\w*|regular expression|await|async\w*|promise|null check|falsy|truthy|undefined|function|variable|argument|loop|operator|comparison|sql|trim(s|med|ming)?|lower-?cas\w+|clamp\w*|tie-?break\w*|hard-?coded|because|caused by|root cause|probably|seems to|looks like|forg[oe]t\w*|in the code)\b/gi;

/** Words that speak of a cause, or that only the changed code has. A person decides on them. */
export function hintsIn(report: string, secrets: LeakContext): string[] {
  const prose = report.replace(/(`+)[^]*?\1/g, ' ');
  const split = (code: string) => code.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase();
  const wordsIn = (code: string) => new Set(split(code).match(/[a-z]{4,}/g));
  const touched = fileChanges(secrets.clean, secrets.buggy).flatMap(({ blocks }) => blocks);
  const [removed, added] = [touched.flatMap((each) => each.removed), touched.flatMap((each) => each.added)];
  const [before, after] = [wordsIn(removed.join('\n')), wordsIn(added.join('\n'))];
  const quoted = wordsIn(report.match(/(`+)[^]*?\1/g)?.join(' ') ?? '');
  const changed = [...wordsIn(prose)].filter(
    (each) => before.has(each) !== after.has(each) && !quoted.has(each) && !EVERYDAY.test(each),
  );
  return [...new Set([...(prose.match(CAUSES) ?? []).map((each) => each.toLowerCase()), ...changed])];
}

const EVERYDAY =
  /^(return|const|this|that|with|from|then|when|else|have|each|every|some|other|time|same|first|last|request|reply)$/;
