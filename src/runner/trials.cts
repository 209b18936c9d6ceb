// Lets one run of a suite try many sites. The lab rewrites test files to declare a test several times, once for each site.
import { appendFileSync } from 'node:fs';
import { ClientRequest } from 'node:http';
import { createRequire } from 'node:module';
import type * as Playwright from '@playwright/test';
import type { BodyNote, Switches } from './protocol.cts';

type Callable = (this: unknown, ...args: unknown[]) => unknown;

const { trials = {} } = JSON.parse(process.env.BUGWALK_SWITCHES ?? '{}') as Switches;
/** Kept from the start, since a suite may fake the clock. */
const now = Date.now;
const note = (line: BodyNote) => trials.log && appendFileSync(trials.log, `${JSON.stringify(line)}\n`);

/** The test bodies that have begun and not ended. */
const open = new Set<{ site: number | null; reached: Set<number> }>();
const outside = new Set<number>();

function repeated(call: number, site: number | null, body: Callable): Callable {
  function run(this: unknown, ...args: unknown[]): unknown {
    const own = { site, reached: new Set<number>() };
    const began = now();
    // A body that timed out has never ended.
    if (!trials.log) open.clear();
    open.add(own);
    const end = () => open.delete(own) && note({ call, sites: [...own.reached], ms: now() - began });
    const last = args.at(-1);
    const mayCallBack = typeof last === 'function' && body.length >= args.length && !('task' in last);
    if (mayCallBack)
      args[args.length - 1] = new Proxy(last, {
        apply: (done, self, given) => (end(), Reflect.apply(done, self, given) as unknown),
      });
    try {
      const result = body.apply(this, args) as PromiseLike<unknown> | undefined;
      if (typeof result?.then === 'function') return Promise.resolve(result).finally(end);
      if (!mayCallBack) end();
      return result;
    } catch (error) {
      end();
      throw error;
    }
  }
  // Runners read a body's parameters, to learn its fixtures and whether it takes a callback.
  return Object.defineProperties(run, {
    length: { value: body.length },
    toString: { value: () => body.toString() },
  });
}

const { bugwalk: isOn } = process as unknown as { bugwalk: (site: number, variables: unknown) => boolean };
Object.assign(process, {
  bugwalk(site: number, variables: unknown): boolean {
    const [only, another] = open;
    if (only && !another) only.reached.add(site);
    else if (outside.size < outside.add(site).size) note({ outside: site });
    return isOn(site, variables) || only?.site === site;
  },
  bugwalkRepeat: (
    call: number,
    sites: (number | null)[],
    declare: (mark: string, wrap: (body: Callable) => Callable) => unknown,
  ) =>
    sites
      .map((site, nth) =>
        declare(`bugwalk-${call}-${nth}-${site ?? 'clean'} `, (body) => repeated(call, site, body)),
      )
      .at(-1),
});

function currentTest(): Playwright.TestInfo | undefined {
  if (!process.env.TEST_WORKER_INDEX) return undefined;
  try {
    return (createRequire(process.argv[1] ?? '')('playwright/test') as typeof Playwright).test.info();
  } catch {
    return undefined;
  }
}

// A Playwright test talks to an app in another process, so each of its requests names the site, its fixtures' too.
const methods = ClientRequest.prototype as unknown as Record<string, Callable>;
for (const name of ['write', 'end']) {
  const original = methods[name];
  methods[name] = function (...args) {
    const request = this as ClientRequest;
    const test = currentTest();
    const site = /^bugwalk-\d+-\d+-(\d+) /.exec(test?.title ?? '')?.[1];
    if (test && site !== undefined && !request.headersSent) {
      request.setHeader('x-bugwalk-on', site);
      // Playwright replaces its worker after an unexpected end. The reporter reads the real status.
      Object.defineProperty(test, 'expectedStatus', {
        get: () => (test.status === 'failed' ? 'failed' : 'passed'),
        set: () => undefined,
      });
    }
    return original?.apply(this, args);
  };
}
