// The only file that Playwright takes for a test. It declares the case's checks once for each round, so
// that one worker and one browser serve every round.
import { get } from 'node:http';
import { join, sep } from 'node:path';
import { json } from 'node:stream/consumers';
import { type Page, test } from '@playwright/test';
import type { RoundOrder } from './protocol.cts';
import { runRequest } from './request.cts';

const checks = join(__dirname, '..', 'checks');

const MAX_SCREENSHOTS = 3;
/** A page that hangs must not use up the time that a check's hooks are given. */
const SCREENSHOT_MS = Math.min(2000, runRequest.checkTimeoutMs / 4);

const waitAtGate = (...path: (string | number)[]) =>
  new Promise<RoundOrder>((resolve, reject) => {
    get([process.env.BUGWALK_GATE, ...path].join('/'), (reply) =>
      resolve(json(reply) as Promise<RoundOrder>),
    ).on('error', reject);
  });

/** Runs after the check and its own hooks. A screenshot that fails is left out. */
async function takeScreenshots(round: number, playwright: object): Promise<void> {
  // Asking for the `page` fixture would start a browser for checks that use none.
  const pages = (playwright as { _allPages?(): Page[] })._allPages?.() ?? [];
  if (!pages.length) return;
  // What a page asks of the app in this extra moment counts against no check.
  await waitAtGate(round, 'screenshots');
  const options = { type: 'jpeg', quality: 80, caret: 'initial', timeout: SCREENSHOT_MS } as const;
  const taken = await Promise.allSettled(
    pages.slice(-MAX_SCREENSHOTS).map((page) => page.screenshot(options)),
  );
  for (const each of taken) {
    if (each.status === 'fulfilled')
      test
        .info()
        .attachments.push({ name: 'bugwalk screenshot', contentType: 'image/jpeg', body: each.value });
  }
}

for (let round = 1; round <= runRequest.rounds; round++) {
  test.describe(String(round), () => {
    test.beforeAll(async () => {
      // The lab times the app's start.
      test.setTimeout(0);
      await waitAtGate(round);
    });
    let order: RoundOrder | undefined;
    test.beforeEach(async () => void (order = await waitAtGate(round, test.info().testId)));
    test.afterEach(async ({ playwright }) => {
      if (order?.screenshots) await takeScreenshots(round, playwright);
      await waitAtGate(round);
    });

    // Playwright replaces its worker after an unexpected failure. The reporter reads the real status.
    if (runRequest.warm) {
      test.afterEach(() => {
        if (test.info().status === 'failed') test.info().expectedStatus = 'failed';
      });
    }

    // Loading the files afresh keeps one round's variables out of the next.
    for (const path of Object.keys(require.cache))
      if (path.startsWith(checks + sep)) delete require.cache[path];
    for (const file of runRequest.files) test.describe(file, () => void require(join(checks, file)));
  });
}
