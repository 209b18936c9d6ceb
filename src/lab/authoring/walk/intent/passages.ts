// Finds what an app says about the behaviour that a bug changes, in its docs, comments and test titles.
import { decodeText, sortedFiles } from '../../../core/index.ts';
import type { MadeCheck } from '../../../engine/index.ts';
import {
  inputsOf,
  isDoc,
  isIdSegment,
  leafText,
  nameAt,
  nodeAround,
  selfAndAncestors,
  sourceIn,
  startOf,
  subjectOf,
  type Host,
  type Site,
  type Step,
} from '../../../source/index.ts';

export interface Passage {
  /** `README.md:12` */
  place: string;
  text: string;
  source: 'docs' | 'comment' | 'test';
  /** Higher for a passage that shares more of the witnesses' rare names, and of the shape's topic. */
  score: number;
  /** Whether it is about the thing that the bug changes, and about the way in which the bug changes it. */
  isOnPoint: boolean;
}

/** What is known of a bug when its intent is looked for. */
export interface IntentSubject {
  site: Site;
  witnesses: MadeCheck[];
  /** The input that decides whether the bug shows, if that is known. */
  input?: string;
  /** The words that docs use for what the bug's shape breaks. */
  about: string[];
}

/** A name that appears on more lines of the docs than this counts for proportionally less. */
const MAX_LINES_FOR_FULL_WEIGHT = 3;
const MAX_QUOTE_CHARS = 300;
const ROUTE = /\b(GET|POST|PUT|PATCH|DELETE)`? +`?(\/[^\s`|#?]*)/g;
const TEST_TITLE = /\b(?:it|test)(?:\.\w+)?\(\s*(['"`])(.+?)\1/;
const COMMENT_ABOVE = /(?:\/\*(?:(?!\*\/)[^])*\*\/|(?:\/\/.*\s*)+)\s*$/;

/** Topics that most prose has. It takes two of these to put a passage on a topic. */
const COMMON_WORD =
  /^(to|from|only|all|each|per|both|every|any|after|before|must|first|last|own|over|id|type|field|number|page|add|update|change|error|option)$/;

const wordsOf = (text: string) => text.split(/[^\w$]+/);
const quoteOf = (line: string) =>
  line
    .replace(/\s+/g, ' ')
    .replace(/^[-| ]+|[| ]+$/g, '')
    .slice(0, MAX_QUOTE_CHARS);

/** A path of the docs may lack the prefix under which its router is mounted. */
function isSameRoute([, method, path = '']: RegExpMatchArray, step: Step): boolean {
  const segments = path.split('/').filter(Boolean).reverse();
  const sent = step.path.toReversed();
  return (
    method === step.method &&
    segments.length <= sent.length &&
    segments.every((segment, at) =>
      /^[:{<[]/.test(segment) || isIdSegment(segment) ? true : segment === sent[at],
    )
  );
}

/**
 * Returns the lines of a doc that may be about these requests. A line is about the routes that it names, or else about
 * those of its heading or of the first paragraph under that. With none, it may be about any route.
 */
function linesAbout(lines: string[], steps: Step[]): number[] {
  let [ofSection, paragraphs] = [[] as RegExpMatchArray[], 0];
  return lines.flatMap((line, index) => {
    const own = [...line.matchAll(ROUTE)];
    if (line.startsWith('#')) [ofSection, paragraphs] = [own, 0];
    else if (line.trim() && !lines[index - 1]?.trim()) paragraphs++;
    if (paragraphs <= 1 && !ofSection.length && !line.startsWith('|')) ofSection = own;
    const routes = own.length ? own : ofSection;
    // Headings, markup and badges do not describe behaviour.
    const isProse = !!line.trim() && !/^(#|\s*(<|\[?!\[))/.test(line);
    const fits = !routes.length || routes.some((route) => steps.some((step) => isSameRoute(route, step)));
    return isProse && fits ? [index] : [];
  });
}

/** Whether the test that begins these lines, or the name of its file, has the last word of one of the routes. */
function isTestOfRoutes(path: string, [first = '', ...rest]: string[], steps: Step[]): boolean {
  const next = rest.findIndex((line) => TEST_TITLE.test(line));
  const words = wordsOf([path, first, ...rest.slice(0, next < 0 ? undefined : next)].join(' '));
  return steps.some((step) =>
    wordsOf(leafText(step.path.findLast((segment) => !isIdSegment(segment)) ?? '')).every((word) =>
      words.includes(word),
    ),
  );
}

/** The comments right above the site's statement, and above the statements and functions around that. */
function commentsAt({ tree }: Host, site: Site): { line: number; text: string }[] {
  const source = sourceIn(tree, site.file);
  if (!source) return [];
  const starts = selfAndAncestors(nodeAround(source.root, site.start, site.end)).map(startOf);
  return [...new Set(starts)].flatMap((start) => {
    const before = source.text.slice(Math.max(0, start - 1000), start);
    const [comment] = COMMENT_ABOVE.exec(before) ?? [];
    if (!comment) return [];
    const line = source.text.slice(0, start - comment.length).split('\n').length;
    return [{ line, text: comment.replace(/^\s*(\/\/|\/?\*+\/?)|\*\/\s*$/gm, ' ').trim() }];
  });
}

/** Best first. */
export function findPassages(host: Host, { site, witnesses, input, about }: IntentSubject): Passage[] {
  const files = (keep: (path: string) => boolean) =>
    sortedFiles(host.tree)
      .filter(([path]) => keep(path))
      .map(([path, { bytes }]) => ({ path, lines: decodeText(bytes).split('\n') }));
  const docs = files(isDoc);
  const mentions = nameWeigher(
    witnesses,
    docs.flatMap(({ lines }) => lines),
  );
  const subjects = witnesses
    .slice(0, 1)
    .flatMap(({ expected }) => expected.map(({ view }) => subjectOf(view)));
  const keyNames = input ? [input] : subjects.filter(Boolean);
  const topics = about.map((word) => ({
    pattern: new RegExp(
      `\\b${word.replace(/[^\w ]/g, '.')}${word.length > 3 ? '(?:e?[sd]|\\w?ed|\\w?ing|ly|case)?' : ''}\\b`,
      'i',
    ),
    weight: COMMON_WORD.test(word) ? 0.5 : 1,
  }));
  // An input may be called `limit` or `tz`, and to name it says nothing of it.
  const topicsIn = (text: string) => {
    const prose = keyNames.reduce((left, name) => left.replaceAll(`\`${name}\``, ' '), text);
    return topics.reduce((sum, { pattern, weight }) => sum + (pattern.test(prose) ? weight : 0), 0);
  };

  function passage(source: Passage['source'], place: string, text: string, context = text): Passage {
    // A comment is about the code under it. In docs, a plain word is a field's name only if it is written as code.
    const isNamed = (name: string) =>
      source === 'docs' ? text.includes(`\`${name}\``) : wordsOf(text).includes(name);
    const isOnPoint = topicsIn(text) >= 1 && (source === 'comment' || keyNames.some(isNamed));
    const score = mentions(text) + (Math.min(2, topicsIn(text)) * Math.min(1, mentions(context))) / 2.5;
    return { source, place, text: quoteOf(text), score, isOnPoint };
  }

  const steps = witnesses.flatMap(({ script }) => script.filter(({ login }) => !login).slice(-2));
  // Tests of a shared helper's other routes say nothing of the route that the report is about.
  const reported = steps.slice(0, Math.min(2, witnesses[0]?.script.length ?? 0));
  return [
    ...docs.flatMap(({ path, lines }) =>
      linesAbout(lines, steps).map((at) =>
        passage(
          'docs',
          `${path}:${at + 1}`,
          lines[at] ?? '',
          lines.slice(Math.max(0, at - 6), at + 1).join(' '),
        ),
      ),
    ),
    ...commentsAt(host, site).map(({ line, text }) => passage('comment', `${site.file}:${line}`, text)),
    ...files((path) => host.scope.isTest(path) && /\.[cm]?[jt]sx?$/.test(path)).flatMap(({ path, lines }) =>
      lines.flatMap((line, at) => {
        const title = TEST_TITLE.exec(line)?.[2];
        return title && isTestOfRoutes(path, lines.slice(at), reported)
          ? [passage('test', `${path}:${at + 1}`, title)]
          : [];
      }),
    ),
  ].sort((a, b) => Number(b.isOnPoint) - Number(a.isOnPoint) || b.score - a.score);
}

/** A name weighs more if many witnesses have it and few lines of the docs do. A segment of a URL path weighs half. */
function nameWeigher(witnesses: MadeCheck[], docLines: string[]): (text: string) => number {
  const namesIn = ({ script, expected }: MadeCheck) => [
    ...script
      .slice(-2)
      .flatMap(inputsOf)
      .map(([path, leaf]) => (path[0] === 'path' ? leaf : nameAt(path))),
    ...expected.map(({ view }) => subjectOf(view)),
  ];
  const names = [...new Set(witnesses.flatMap(namesIn))].filter(
    (name) => typeof name === 'string' && name !== '' && name !== 'api',
  ) as string[];
  const everyLine = docLines.map(wordsOf);
  const inPaths = witnesses.flatMap(({ script }) => script.flatMap(({ path }) => path));
  const weights = names.map((name) => {
    const share = witnesses.filter((each) => namesIn(each).includes(name)).length / witnesses.length;
    const lines = everyLine.filter((words) => words.includes(name)).length;
    const rarity = Math.min(1, MAX_LINES_FOR_FULL_WEIGHT / lines);
    return { name, weight: share * rarity * (inPaths.includes(name) ? 0.5 : 1) };
  });
  return (text) => {
    const words = wordsOf(text);
    return weights.reduce((sum, { name, weight }) => sum + (words.includes(name) ? weight : 0), 0);
  };
}
