// Lets one Playwright run try many sites, one a test. Each request of such a test names its site to the app.
import { ClientRequest } from 'node:http';
import { createRequire } from 'node:module';
import type * as Playwright from '@playwright/test';
import type { Switches } from './protocol.cts';

const { trials = {} } = JSON.parse(process.env.BUGWALK_SWITCHES ?? '{}') as Switches;

function currentTest(): Playwright.TestInfo | undefined {
  if (!process.env.TEST_WORKER_INDEX) return undefined;
  try {
    return (createRequire(process.argv[1] ?? '')('playwright/test') as typeof Playwright).test.info();
  } catch {
    return undefined;
  }
}

const methods = ClientRequest.prototype as unknown as Record<string, (...args: unknown[]) => unknown>;
for (const name of ['write', 'end']) {
  const original = methods[name];
  methods[name] = function (this: ClientRequest, ...args) {
    const test = currentTest();
    const site = trials[test?.testId ?? ''];
    if (test && site !== undefined && !this.headersSent) {
      this.setHeader('x-bugwalk-on', site);
      // Playwright replaces its worker after an unexpected end. The reporter reads the real status.
      Object.defineProperty(test, 'expectedStatus', {
        get: () => (test.status === 'failed' ? 'failed' : 'passed'),
        set: () => undefined,
      });
    }
    return original?.apply(this, args);
  };
}
