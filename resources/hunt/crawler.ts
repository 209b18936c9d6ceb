// Visits one page of each pattern, and notes what is wrong on it.
import type { Page } from '@playwright/test';
import { brokenLinks, linksOn, patternOf, violationsOn, visit, watch } from './browser.ts';

const MAX_PAGES = 100;
/** What a check's message has room for. */
const MAX_CHARACTERS = 40_000;
/** Links that may log the user out or destroy data, and so are not followed. */
const HARMFUL = /log-?_?(out|off)|sign-?_?out|delete|remove|destroy|reset/i;

/** Returns JSON: the number of pages, and each problem with the trail to its page. */
export async function crawl(
  page: Page,
  baseURL: string | undefined,
  starts: string[],
  seconds: number,
): Promise<string> {
  const end = Date.now() + seconds * 1000;
  const watched = await watch(page, baseURL);
  const problems = new Map<string, object>();
  const queue = starts.filter((path) => !HARMFUL.test(path)).map((path) => ({ path, trail: [path] }));
  const [queued, tried] = [new Set(starts.map(patternOf)), new Set<string>()];
  let pages = 0;

  async function look(path: string, trail: string[]): Promise<void> {
    const note = (kind: string, key: string, about = '', impact = '') =>
      problems.has(`${kind} ${key}`) || problems.set(`${kind} ${key}`, { kind, key, about, impact, trail });
    const reply = await page.request.get(path, {
      headers: { accept: 'text/html' },
      maxRedirects: 0,
      timeout: 10_000,
    });
    const isPage = reply.ok() ? /html/.test(reply.headers()['content-type'] ?? '') : reply.status() < 400;
    if (!isPage) return;
    Object.assign(watched, { errors: [], missing: [], blocked: [] });
    await visit(page, path);
    pages++;
    // Without what it wanted from other origins, it is not the page that a user gets.
    const lacksCode = watched.blocked.some((type) => ['script', 'fetch', 'xhr'].includes(type));
    const isJudged = (rule: string) => rule !== 'color-contrast' || !watched.blocked.includes('stylesheet');
    for (const error of lacksCode ? [] : watched.errors) note('error', error.slice(0, 200));
    for (const pattern of watched.missing) note('missing', pattern);
    for (const { id, help, impact } of watched.blocked.includes('script') ? [] : await violationsOn(page))
      if (isJudged(id)) note('axe', id, help, impact);
    for (const link of (await linksOn(page)).filter((each) => !HARMFUL.test(each))) {
      const pattern = patternOf(link);
      if (tried.has(pattern) || Date.now() > end) continue;
      tried.add(pattern);
      if ((await brokenLinks(page, pattern)).length) note('link', pattern);
      else if (!queued.has(pattern))
        queue.push({ path: link, trail: pattern === link ? [link] : [...trail, pattern] });
    }
  }

  for (const { path, trail } of queue) {
    if (pages >= MAX_PAGES || Date.now() > end) break;
    // A page that cannot be opened must not end the crawl.
    await look(path, trail).catch(() => undefined);
  }
  let room = MAX_CHARACTERS;
  return JSON.stringify({
    pages,
    problems: [...problems.values()].filter((each) => (room -= JSON.stringify(each).length + 1) > 0),
  });
}
