import type { Wording } from '../../../contract/evidence.ts';
import { search, type Payer, type Searcher } from '../../agents/index.ts';
import { MachineError } from '../../core/index.ts';

const PHRASE_COUNT = 3;
/** A shorter phrase matches everywhere, and a longer one misses a copy with one word changed. */
const PHRASE_WORDS = { min: 5, max: 9 };
/** Text from the report templates, which every generated report contains. */
const TEMPLATE_TEXT =
  /Starting from a fresh install|These are the requests, in order|It happens every time, and with other (?:values than these|requests than this one) too|The fault also shows in the replies to|I tried other values too|Send these at the same time|and call the reply/g;

/** Returns up to three verbatim phrases from the report's prose, with as little overlap as possible. */
export function distinctivePhrases(report: string): string[] {
  const runs = report
    .replace(/(`{3,})[^]*?\1/g, '\n\n')
    .replace(TEMPLATE_TEXT, '\n\n')
    .split(/\n\s*\n|\n(?=\s*(?:[-*#>]|\d+\.))|(?<=^#.*)\n|[.!?:;](?=\s|$)|["“”]/m)
    .map((run) =>
      run
        .replace(/^[\s#>*,-]+|[`*]/g, '')
        .split(/\s+/)
        .filter(Boolean),
    )
    .filter((words) => words.length >= PHRASE_WORDS.min);
  const windows = (size: number, step: number) =>
    runs.flatMap((words) =>
      words.flatMap((_, at) =>
        at % step === 0 && at + PHRASE_WORDS.min <= words.length ? words.slice(at, at + size).join(' ') : [],
      ),
    );
  const apart = windows(PHRASE_WORDS.max, PHRASE_WORDS.max).sort((a, b) => b.length - a.length);
  return [...new Set([...apart, ...windows(PHRASE_WORDS.min, 1)])]
    .filter((each) => each.length < 300)
    .slice(0, PHRASE_COUNT);
}

/**
 * Searches the web for the report's phrases. The outcome is `clear` only if all three searches succeeded with no match.
 */
export async function searchPhrases(payer: Payer, searcher: Searcher, report: string): Promise<Wording> {
  const searches: Wording['searches'] = [];
  const phrases = distinctivePhrases(report);
  if (phrases.length < PHRASE_COUNT) payer.job.warn(`The report is too short for ${PHRASE_COUNT} phrases.`);
  for (const phrase of phrases) {
    try {
      const found = await search(payer, searcher, {
        query: `"${phrase}"`,
        exactMatch: true,
        purpose: 'wording',
      });
      searches.push({ phrase, matches: found.map(({ url, title }) => ({ url, title })) });
    } catch (error) {
      if (!(error instanceof MachineError)) throw error;
      searches.push({ phrase, matches: [], error: error.message });
    }
  }
  const isClear = searches.filter(({ error }) => !error).length === PHRASE_COUNT;
  const outcome = searches.some(({ matches }) => matches.length)
    ? 'match'
    : isClear
      ? 'clear'
      : 'not_checked';
  return { outcome, checkedAt: new Date().toISOString(), searches };
}
