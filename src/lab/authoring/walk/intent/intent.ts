// Gives the reason why the clean behaviour is the right one. A change that the suite misses may be a correction, so a
// case claims an intent only on evidence.
import { WALKED_INTENT } from '../../../../contract/certificate.ts';
import { regexLiteral, withoutWhitespace } from '../../../core/index.ts';
import {
  isWrite,
  jsonText,
  leavesOf,
  nameAt,
  saysItFixes,
  subjectOf,
  textIn,
  type GitHistory,
  type Host,
  type Step,
} from '../../../source/index.ts';
import { findPassages, type IntentSubject, type Passage } from './passages.ts';

export const UNCONFIRMED = WALKED_INTENT.unconfirmed;
/** An irrelevant quote would mislead, so a passage that does not settle the matter must score above this to be quoted. */
const MIN_QUOTE_SCORE = 0.9;
const MAX_PASSAGES_FOR_MODEL = 20;
/** On each side of a site. Wrong code alone is often a bare name, or nothing, which any file has. */
const CONTEXT_CHARS = 12;

export interface WalkedIntent {
  /** A line of the case's `expected_because`. */
  because: string;
  /** The line of the docs that states the right behaviour, if one does. */
  rule?: Passage;
}

/** Picks the passage that states the clean behaviour, if one does. */
export type PassageReader = (passages: Passage[]) => Promise<{ passage: Passage; model: string } | undefined>;

export interface IntentSources {
  host: Host;
  /** Whether the site runs as the app loads, as a schema does. */
  isAtLoad?: boolean;
  history?: GitHistory;
  read?: PassageReader;
}

export async function findIntent(subject: IntentSubject, sources: IntentSources): Promise<WalkedIntent> {
  const passages = findPassages(sources.host, subject);
  const [best] = passages;
  const documented = (passage: Passage, how = '') => ({
    because: `${passage.place} says so${how}: "${passage.text}"`,
    rule: passage.source === 'docs' ? passage : undefined,
  });
  const stated = best?.isOnPoint ? documented(best) : undefined;
  const shown = failureShown(subject) ?? (await undoneFix(subject, sources));
  if (shown) return { because: shown, rule: stated?.rule };
  if (stated) return stated;
  const declared = declaredRule(subject, sources) ?? declaredType(subject, sources.host);
  if (declared) return { because: declared };

  const related = passages.filter(({ score, source }) => score > 0 || source === 'comment');
  const read = related.length ? await sources.read?.(related.slice(0, MAX_PASSAGES_FOR_MODEL)) : undefined;
  if (read) return documented(read.passage, `, as ${read.model} reads it`);
  const hint = best && best.score > MIN_QUOTE_SCORE ? ` ${best.place} may settle it: "${best.text}"` : '';
  return { because: `${UNCONFIRMED}: decide whether the clean behavior is the right one.${hint}` };
}

/** A crash or lost data proves by itself that the change is a bug. */
function failureShown({ witnesses }: IntentSubject): string | undefined {
  for (const { script, expected, bug } of witnesses) {
    const { view, right } = expected[0] ?? {};
    if (view?.kind === 'status' && Number(bug?.wrong) >= 500)
      return `${WALKED_INTENT.crash} ${jsonText(bug?.wrong)} where it answered ${jsonText(right)}`;
    if (view?.kind !== 'value' || isWrite(script.at(-1) as Step)) continue;
    const written = script
      .flatMap(({ body }) => leavesOf(body))
      .findLast(([path]) => nameAt(path) === subjectOf(view));
    if (written && written[1] === right)
      return `${WALKED_INTENT.data_loss} \`${subjectOf(view)}\` is written as ${jsonText(right)} and reads back as ${jsonText(bug?.wrong)}`;
  }
  return undefined;
}

const rightCode = ({ site }: IntentSubject, { tree }: Host) =>
  String(tree.get(site.file)?.bytes).slice(site.start, site.end);

/** The commit that wrote the right code calls itself a fix, and the file had the wrong code before it. */
async function undoneFix(
  subject: IntentSubject,
  { host, history }: IntentSources,
): Promise<string | undefined> {
  const { file, wrong, start, end } = subject.site;
  const commit = await history?.commitThatWrote(file, rightCode(subject, host));
  if (!commit || !saysItFixes(commit)) return undefined;
  const [before] = (await history?.read([`${commit.id}^:${file}`])) ?? [];
  const text = String(host.tree.get(file)?.bytes);
  const inContext =
    withoutWhitespace(text.slice(0, start)).slice(-CONTEXT_CHARS) +
    withoutWhitespace(wrong) +
    withoutWhitespace(text.slice(end)).slice(0, CONTEXT_CHARS);
  return before && withoutWhitespace(String(before)).includes(inContext)
    ? `${WALKED_INTENT.history} ${commit.id.slice(0, 10)}: "${commit.message.split('\n')[0]}"`
    : undefined;
}

/** A schema, or a guard with a message of its own, refuses the request on purpose. */
function declaredRule(subject: IntentSubject, { host, isAtLoad }: IntentSources): string | undefined {
  const { site, witnesses } = subject;
  const isLetThrough = witnesses.every(
    ({ expected: [first], bug }) =>
      first?.view.kind === 'status' && Number(first.right) >= 400 && Number(bug?.wrong) < 400,
  );
  if (!isLetThrough) return undefined;
  const place = `${site.file}:${site.line}`;
  if (isAtLoad) return `The schema at ${place} declares the rule.`;
  const messages = [...rightCode(subject, host).matchAll(/(['"`])((?:(?!\1).)*)\1/g)].map(
    (match) => match[2] ?? '',
  );
  const lost = messages.find((text) => /\w \w/.test(text) && !site.wrong.includes(text));
  return lost && `${place} refuses such a request in its own words: "${lost}"`;
}

/** The app's types give the field the type that it has on clean code, and not the one that it has with the bug. */
function declaredType({ witnesses: [first] }: IntentSubject, host: Host): string | undefined {
  const { view, right } = first?.expected[0] ?? {};
  const name = view?.kind === 'value' && subjectOf(view);
  if (!name || !['string', 'number', 'boolean'].includes(typeof right)) return undefined;
  const typed = textIn(host.tree, (path) => host.scope.isSource(path) && /\.tsx?$/.test(path));
  const declarations = new RegExp(`^\\s*(?:readonly )?${regexLiteral(name)}(\\??: [\\w |]+);?$`, 'gm');
  const types = new Set([...typed.matchAll(declarations)].map(([, type]) => type));
  return types.size === 1 && types.has(`: ${typeof right}`) && typeof first?.bug?.wrong !== typeof right
    ? `The app's types declare \`${name}\` as a ${typeof right}.`
    : undefined;
}
