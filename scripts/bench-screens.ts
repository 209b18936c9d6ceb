// `npm run bench:screens`: times the opening of the lists and the timeline, in a large workspace and in a tenth of it.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium, type Page } from '@playwright/test';
import { labCalls } from '../src/lab/api/calls.ts';
import { openLab } from '../src/lab/api/lab.ts';
import { serveScreens } from '../src/lab/api/serve/server.ts';
import { findBrowser, QUIET_FLAGS } from '../src/lab/core/toolchain/browser.ts';
import { packagePath } from '../src/lab/core/util/package.ts';
import { loadScreens } from '../src/web/screens.ts';
import { seedLongJob } from './bench-timeline.ts';
import { seedCases } from './bench-workspace.ts';

const SIZES = [
  { cases: 100, events: 10_000 },
  { cases: 1000, events: 100_000 },
];
const REPEATS = 7;

const scratch = mkdtempSync(join(tmpdir(), 'bugwalk-bench-'));
const browser = await chromium.launch({ executablePath: (await findBrowser())?.path, args: QUIET_FLAGS });

/** Each case has a finished job, and the newest job is the long one. */
async function serve({ cases, events }: (typeof SIZES)[number]) {
  const lab = await openLab(join(scratch, `${cases}`));
  await seedCases(lab, cases);
  await seedLongJob(lab.dir, events);
  return {
    lab,
    served: await serveScreens(labCalls(lab), await loadScreens(packagePath('out', 'renderer')), 0),
  };
}

/** The page's own clock, at the first frame in which the selector matches. */
const whenShown = (page: Page, selector: string, text: string) =>
  page
    .waitForFunction(
      ([css, words]) =>
        [...document.querySelectorAll(css!)].some((each) => each.textContent?.includes(words!)) &&
        performance.now(),
      [selector, text],
    )
    .then(async (handle) => Number(await handle.jsonValue()));

async function open(url: string) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await page.goto(url, { waitUntil: 'commit' });
  const cases = await whenShown(page, '[role=option]', 'Rejected (quick)');
  await page.waitForTimeout(1500);
  const clicked = await page.evaluate(
    () => (document.querySelector<HTMLElement>('a[href="#jobs"]')?.click(), performance.now()),
  );
  const jobs = (await whenShown(page, '[role=option]', 'long-job')) - clicked;
  const timeline = (await whenShown(page, '[role=tabpanel]', 'Expected')) - clicked;
  await page.close();
  return { cases, jobs, timeline };
}

const workspaces = [];
try {
  for (const size of SIZES)
    workspaces.push({ ...(await serve(size)), times: [] as Awaited<ReturnType<typeof open>>[] });
  for (let repeat = 0; repeat < REPEATS; repeat++)
    for (const { served, times } of workspaces) times.push(await open(served.url));
  for (const what of ['cases', 'jobs', 'timeline'] as const) {
    const [small = 0, large = 0] = workspaces.map(
      ({ times }) => times.map((each) => each[what]).sort((a, b) => a - b)[REPEATS >> 1],
    );
    console.log(
      `${what.padEnd(9)} ${small.toFixed(0)} ms, and ${large.toFixed(0)} ms at ten times the size: ${(large / small).toFixed(2)}x`,
    );
  }
} finally {
  await browser.close();
  for (const { served, lab } of workspaces) await served.close().then(() => lab.close());
  rmSync(scratch, { recursive: true, force: true });
}
