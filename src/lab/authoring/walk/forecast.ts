// Replays a suite's recorded requests to predict which tests may fail with a site's bug on. That is much faster than
// running the tests. A forecast only selects tests: a site counts as caught only when a test has really failed.
import type { ServedRequest, TestSpan } from '../../../runner/protocol.cts';
import {
  CopyFailure,
  reachedBy,
  switchedTo,
  type MutantCopy,
  type Send,
  type Watched,
} from '../../engine/index.ts';
import { keeping, leavesOf, recordedSteps, type Answer, type Script } from '../../source/index.ts';

/** Once this many tests get different replies, one of them nearly always fails, so no more are replayed. */
const ENOUGH_CHANGED_TESTS = 4;
/** If at least this share of the tests can be replayed, the others are left to the final run of the whole suite. */
const MIN_REPLAYABLE_SHARE = 0.9;
const IGNORED_HEADERS = /^(date|content-length|connection|keep-alive|x-bugwalk-.*)$/;

export interface SiteForecast {
  /** The tests that may fail. All others get the same replies as on clean code. */
  mayFail: TestSpan[];
  /** The tests in `mayFail` that got different replies when replayed. */
  changed: TestSpan[];
  /** The tests in `changed` that can run in one batch with the tests of other sites. */
  shareable: TestSpan[];
}

/** Every leaf value of every reply, by its path. */
type ReplyValues = Map<string, unknown>;

interface Replay {
  script: Script;
  clean: ReplyValues;
  /** The paths whose values differ between runs of clean code. */
  noise: Set<string>;
  /** The test sends all its requests through Playwright's `request`, and none from a browser or with `fetch`. */
  isDirect: boolean;
}

export class Forecast {
  private constructor(
    private readonly tests: TestSpan[],
    private readonly replays: Map<TestSpan, Replay>,
    /** The tests clean up after themselves, so one started app can serve site after site. */
    private readonly isRepeatable: boolean,
  ) {}

  /**
   * Replays the tests on clean code. The second run is in reverse order, so that ids and other values that depend on
   * earlier tests count as noise.
   */
  static async learn(mutantCopy: MutantCopy, { served, tests }: Watched): Promise<Forecast> {
    const steps = recordedSteps(served).map((step) => {
      const [before, own] = [served[step.id - 2], served[step.id - 1] as ServedRequest];
      // A test that fails halfway still cleans up after itself.
      return { ...step, isSkippable: true, together: own.at < (before?.ended ?? 0) };
    });
    const scripts = tests.map(({ at, until }) =>
      keeping(steps, ({ id }) => at <= (served[id - 1]?.at ?? 0) && (served[id - 1]?.at ?? 0) <= until),
    );
    const replays = new Map<TestSpan, Replay>();

    const first = await mutantCopy.run([...scripts, ...scripts]);
    const second = (await mutantCopy.run(scripts.toReversed())).reverse();
    for (const [index, test] of tests.entries()) {
      const [script = [], answers = []] = [scripts[index], first[index]];
      const recorded = script.map(({ id }) => served[id - 1] as ServedRequest);
      const statuses = (all: ({ status: number } | undefined)[]) =>
        String(all.map((each) => each?.status).sort());
      if (!script.length || statuses(answers) !== statuses(recorded.map(({ reply }) => reply))) continue;
      const clean = replyValues(answers);
      replays.set(test, {
        script,
        clean,
        noise: new Set(differing(clean, replyValues(second[index] ?? []))),
        isDirect: recorded.every(({ request }) => !request.headers['sec-fetch-mode']),
      });
    }
    const changed = tests.filter((test, index) => {
      const replay = replays.get(test);
      return replay && differs(replay, first[tests.length + index] ?? []);
    });
    // A test that changes the app's initial data cannot be replayed twice. If there are few such tests, leave them out.
    const isRepeatable = replays.size - changed.length >= MIN_REPLAYABLE_SHARE * tests.length;
    if (isRepeatable) for (const test of changed) replays.delete(test);
    return new Forecast(tests, replays, isRepeatable);
  }

  /**
   * Forecasts each site in `reach`, which lists the tests that run the site's code. A site gets no forecast if the app
   * does not start with its bug on.
   */
  async forSites(mutantCopy: MutantCopy, reach: Watched['reach']): Promise<Map<number, SiteForecast>> {
    const forecasts = new Map<number, SiteForecast>();
    // Code that runs outside any test, as when the app starts, needs a start of its own.
    const needsStart = (site?: number) => site === undefined || reach.get(site) === 'all';
    const waiting = [...reach.keys()].sort((a, b) => Number(needsStart(a)) - Number(needsStart(b)));
    for (let first; this.replays.size && (first = waiting.shift()) !== undefined;) {
      let site = first;
      const forecastUntilRestartNeeded = async (send: Send) => {
        for (;;) {
          const { leavesAppIntact, ...forecast } = await this.forSite(send, site, reach.get(site) ?? []);
          forecasts.set(site, forecast);
          if (!leavesAppIntact || !this.isRepeatable || needsStart(site) || needsStart(waiting[0])) return;
          site = waiting.shift() as number;
        }
      };
      await mutantCopy
        .started({ on: needsStart(site) ? [site] : [] }, forecastUntilRestartNeeded)
        .catch((error: unknown) => {
          if (!(error instanceof CopyFailure)) throw error;
        });
    }
    return forecasts;
  }

  private async forSite(send: Send, site: number, reaching: TestSpan[] | 'all') {
    const tests = reaching === 'all' ? this.tests : reaching;
    const unaffected = new Set<TestSpan>();
    const changed = new Map<TestSpan, Replay>();
    // Each site starts at a different test, so that fewer sites compete for the same test in a batch.
    const start = (site * 37) % tests.length;
    for (const test of [...tests.slice(start), ...tests.slice(0, start)]) {
      const replay = this.replays.get(test);
      if (changed.size >= ENOUGH_CHANGED_TESTS) break;
      if (!replay) {
        if (this.replays.size >= MIN_REPLAYABLE_SHARE * this.tests.length) unaffected.add(test);
        continue;
      }
      const answers = await send(switchedTo(site, replay.script));
      if (differs(replay, answers)) changed.set(test, replay);
      else if (reaching === 'all' || answers.some((answer) => reachedBy(answer).includes(site)))
        unaffected.add(test);
    }

    // A bug that leaves the app crashed or a cache corrupted would fail the tests of the sites after it.
    let leavesAppIntact = true;
    for (const replay of changed.values())
      leavesAppIntact &&= !differs(replay, await send(switchedTo('none', replay.script)));
    return {
      leavesAppIntact,
      mayFail: tests.filter((test) => !unaffected.has(test)),
      changed: [...changed.keys()],
      shareable: [...changed].flatMap(([test, { isDirect }]) => (leavesAppIntact && isDirect ? test : [])),
    };
  }
}

const differs = ({ clean, noise }: Replay, answers: Answer[]) =>
  differing(clean, replyValues(answers)).some((path) => !noise.has(path));

const differing = (a: ReplyValues, b: ReplyValues) =>
  [...new Set([...a.keys(), ...b.keys()])].filter((path) => a.get(path) !== b.get(path));

function replyValues(answers: Answer[]): ReplyValues {
  const values: ReplyValues = new Map();
  for (const [index, { status, headers, json, text }] of answers.entries()) {
    const own = Object.entries(headers).filter(([name]) => !IGNORED_HEADERS.test(name));
    const body = json === undefined ? text.split('\n').map((line) => line.split(',')) : json;
    const whole = {
      status,
      headers: Object.fromEntries(own.map(([name, value]) => [name, String(value)])),
      body,
    };
    for (const [path, leaf] of leavesOf(whole)) values.set(`${index} ${path.join()}`, leaf);
  }
  return values;
}
