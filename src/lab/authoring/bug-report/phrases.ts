import type { Wording } from '../../../contract/evidence.ts';
import { search, type Payer, type Searcher } from '../../agents/index.ts';
import { MachineError } from '../../core/index.ts';

const PHRASES = 3;
/** A shorter phrase is everywhere, and a longer one misses a copy with one word changed. */
const WORDS = { least: 5, most: 9 };
/** The templates' own words, which every such report has. */
const STOCK =
  /Starting from a fresh install|These are the requests, in order|It happens every time, and with other values than these too|Send these at the same time|and call the reply/g;

/** Up to three runs of the report's prose, as they stand in it, that overlap as little as they can. */
export function phrasesOf(report: string): string[] {
  const runs = report
    .replace(/(`{3,})[^]*?\1/g, '\n\n')
    .replace(STOCK, '\n\n')
    .split(/\n\s*\n|\n(?=\s*(?:[-*#>]|\d+\.))|(?<=^#.*)\n|[.!?:;](?=\s|$)|["“”]/m)
    .map((run) =>
      run
        .replace(/^[\s#>*,-]+|[`*]/g, '')
        .split(/\s+/)
        .filter(Boolean),
    )
    .filter((words) => words.length >= WORDS.least);
  const windows = (size: number, step: number) =>
    runs.flatMap((words) =>
      words.flatMap((_, at) =>
        at % step === 0 && at + WORDS.least <= words.length ? words.slice(at, at + size).join(' ') : [],
      ),
    );
  const apart = windows(WORDS.most, WORDS.most).sort((a, b) => b.length - a.length);
  return [...new Set([...apart, ...windows(WORDS.least, 1)])]
    .filter((each) => each.length < 300)
    .slice(0, PHRASES);
}

/** `clear` takes three searches that all answered. */
export async function searchPhrases(payer: Payer, searcher: Searcher, report: string): Promise<Wording> {
  const searches: Wording['searches'] = [];
  const phrases = phrasesOf(report);
  if (phrases.length < PHRASES) payer.job.warn(`The report is too short for ${PHRASES} phrases.`);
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
  const isClear = searches.filter(({ error }) => !error).length === PHRASES;
  const outcome = searches.some(({ matches }) => matches.length)
    ? 'match'
    : isClear
      ? 'clear'
      : 'not_checked';
  return { outcome, checkedAt: new Date().toISOString(), searches };
}
