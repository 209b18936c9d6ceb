// Lets one run of a suite try many sites. The lab rewrites test files to declare a test several times, once for each site.
import { appendFileSync } from 'node:fs';
import { ClientRequest } from 'node:http';
import { createRequire } from 'node:module';
import type * as Playwright from '@playwright/test';
import type { BodyNote, Switches } from './protocol.cts';

type Callable = (this: unknown, ...args: unknown[]) => unknown;

/** A body hangs once it has taken this long, and so many times what it takes on clean code. */
const [HANG_MS, HANG_FACTOR] = [1500, 20];

const { trials = {} } = JSON.parse(process.env.BUGWALK_SWITCHES ?? '{}') as Switches;
/** Kept from the start, since a suite may fake the clock. */
const [now, { setTimeout, clearTimeout }] = [Date.now, globalThis];
const note = (line: BodyNote) => trials.log && appendFileSync(trials.log, `${JSON.stringify(line)}\n`);

/** The test bodies that have begun and not ended. */
const open = new Set<{ site: number | null; reached: Set<number> }>();
const outside = new Set<number>();

/** The sites with which a body has failed. Their later tries could add nothing. */
const failed = new Set<number>();
/** The calls whose body has failed on clean code, so that its other failures say nothing. */
const unrepeatable = new Set<number>();
/** For each call, how long its body has taken at most on clean code. */
const cleanMs = new Map<number, number>();

/** A runner would wait many seconds for a reply that a bug has dropped. */
function unlessHung(result: PromiseLike<unknown>, call: number): Promise<unknown> {
  let timer: NodeJS.Timeout | undefined;
  const limit = HANG_MS + HANG_FACTOR * (cleanMs.get(call) ?? 0);
  const hung = new Promise((_, reject) => (timer = setTimeout(reject, limit, new Error('It hangs.'))));
  return Promise.race([result, hung]).finally(() => clearTimeout(timer));
}

function repeated(call: number, site: number | null, body: Callable): Callable {
  function run(this: unknown, ...args: unknown[]): unknown {
    const last = args.at(-1);
    // Vitest's context is a function too.
    const mayCallBack = typeof last === 'function' && body.length >= args.length && !('task' in last);
    if (site !== null && failed.has(site) && !mayCallBack) return undefined;

    const own = { site, reached: new Set<number>() };
    const began = now();
    // A body that timed out has never ended.
    if (!trials.log) open.clear();
    open.add(own);
    function end(): void {
      if (!open.delete(own)) return;
      if (site === null) cleanMs.set(call, Math.max(now() - began, cleanMs.get(call) ?? 0));
      note({ call, sites: [...own.reached] });
    }
    function fail(error: unknown): never {
      if (site === null) unrepeatable.add(call);
      else if (!unrepeatable.has(call)) failed.add(site);
      end();
      throw error;
    }

    if (mayCallBack)
      args[args.length - 1] = new Proxy(last, {
        apply: (done, self, given) => (end(), Reflect.apply(done, self, given) as unknown),
      });
    try {
      const result = body.apply(this, args) as PromiseLike<unknown> | undefined;
      if (typeof result?.then === 'function')
        return (site === null ? result : unlessHung(result, call)).then(end, fail);
      if (!mayCallBack) end();
      return result;
    } catch (error) {
      return fail(error);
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
