// The only file that Playwright takes for a test. It declares the case's checks once for each round, so
// that one worker and one browser serve every round.
import { get } from 'node:http';
import { join, sep } from 'node:path';
import { test } from '@playwright/test';
import { run } from './request.cts';

const checks = join(__dirname, '..', 'checks');

const passGate = (...path: (string | number)[]) =>
  new Promise((resolve, reject) => {
    get([process.env.BUGWALK_GATE, ...path].join('/'), (reply) => reply.resume().on('end', resolve)).on(
      'error',
      reject,
    );
  });

for (let round = 1; round <= run.rounds; round++) {
  test.describe(String(round), () => {
    test.beforeAll(async () => {
      // The lab times the app's start.
      test.setTimeout(0);
      await passGate(round);
    });
    test.beforeEach(() => passGate(round, test.info().testId));
    test.afterEach(() => passGate(round));

    // Playwright replaces its worker after an unexpected failure. The reporter reads the real status.
    if (run.warm) {
      test.afterEach(() => {
        if (test.info().status === 'failed') test.info().expectedStatus = 'failed';
      });
    }

    // Loading the files afresh keeps one round's variables out of the next.
    for (const path of Object.keys(require.cache))
      if (path.startsWith(checks + sep)) delete require.cache[path];
    for (const file of run.files) test.describe(file, () => void require(join(checks, file)));
  });
}
