import { join, resolve } from 'node:path';
import { InputError, runsIn, type Store } from '../../core/index.ts';
import { findCase, knownCases, type CasePlace } from '../../source/index.ts';
import { cachingHostReader, readCurrentCase, type StoreWithSpend } from '../export/index.ts';
import { INDEX_PAGE, placeSite } from './folder.ts';
import { indexPage, toListing, type Listing } from './pages/case-list.ts';
import { casePage } from './pages/case.ts';
import { caseResults } from './standing.ts';
import { casePageData, type CasePageData } from './view.ts';

export interface SiteOptions {
  /** Folders or names. With none, every case that has a recorded qualification. */
  cases: string[];
  out: string;
  /** Whether to show the bug, the fix and the checks. */
  reveal: boolean;
}

export interface WrittenSite {
  dir: string;
  /** The file to open. */
  index: string;
  cases: number;
  /** For the user, not for the site: they name cases by folder, which may reveal a bug. */
  warnings: string[];
}

/** Writes a static site of results. It runs none of the cases' code. */
export async function writeSite(
  store: StoreWithSpend,
  { cases, out, reveal }: SiteOptions,
): Promise<WrittenSite> {
  if (!out.trim()) throw new InputError('Name a folder to write the site to.');
  const dir = resolve(out);
  const named = cases.length > 0;
  const places = named ? await findCases(store, cases) : await knownCases(store);
  const readHost = cachingHostReader(store);
  const listings: Listing[] = [];
  const warnings: string[] = [];

  async function read(place: CasePlace): Promise<CasePageData> {
    const present = await readCurrentCase(store, place, readHost);
    return casePageData(store, present, await caseResults(store, place, present), reveal);
  }

  async function leaveOut(place: CasePlace, error: unknown): Promise<undefined> {
    if (named || !(error instanceof InputError)) throw error;
    if (place.origin === 'imported' || (await runsIn(store, place.dir)).length > 0)
      warnings.push(`${place.name} is left out. ${error.message}`);
  }

  await placeSite(dir, async (add) => {
    for (const place of places) {
      const view = await read(place).catch((error: unknown) => leaveOut(place, error));
      if (!view || (!named && view.status === 'untried')) continue;
      warnings.push(...pageWarnings(view).map((warning) => `${place.name}: ${warning}`));
      listings.push(toListing(view, await add(view.id, casePage(view))));
    }
    if (listings.length > 0) return indexPage(listings, reveal);
    const advice = 'There is no qualification to show. Run `bugwalk qualify` on a case first.';
    throw new InputError([advice, ...warnings].join('\n- '));
  });
  return { dir, index: join(dir, INDEX_PAGE), cases: listings.length, warnings };
}

async function findCases(store: Store, references: string[]): Promise<CasePlace[]> {
  const places = new Map<string, CasePlace>();
  for (const reference of references) {
    const place = await findCase(store, reference);
    places.set(place.dir, place);
  }
  return [...places.values()];
}

function pageWarnings({ status, title, report, cautions }: CasePageData): string[] {
  const withheld = (what: string) => `Its ${what} is withheld, because it could give the bug away.`;
  return [
    ...(status === 'changed' ? ['It or its host has changed since it last ran, so no result is shown.'] : []),
    ...(title === null ? [withheld('title')] : []),
    ...(report === null ? [withheld('report')] : []),
    ...cautions,
  ];
}
