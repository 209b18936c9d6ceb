// Replays a suite's recorded requests to predict which tests may fail with a site's bug on. That is much faster than
// running the tests. A forecast only selects tests: a site counts as caught only when a test has really failed.
import type { ServedRequest, TestSpan } from '../../../../runner/protocol.cts';
import {
  CopyFailure,
  reachedBy,
  switchedTo,
  type MutantCopy,
  type Send,
  type Watched,
} from '../../../engine/index.ts';
import { keeping, leavesOf, recordedSteps, type Answer, type Script } from '../../../source/index.ts';

/** If at least this share of the tests can be replayed, the others are left to the final run of the whole suite. */
const MIN_REPLAYABLE_SHARE = 0.9;
const NOISE_REPLAYS = 4;
const IGNORED_HEADERS = /^(date|content-length|connection|keep-alive|x-bugwalk-.*)$/;

export interface SiteForecast {
  /** The tests that may fail. All others get the same replies as on clean code. */
  mayFail: TestSpan[];
  /** The tests in `mayFail` that got different replies when replayed. */
  changed: TestSpan[];
  /** The site runs outside any test, as when the app starts, so it needs a start of its own. */
  needsStart: boolean;
  isStartable: boolean;
  /** A bug that leaves the app crashed or a cache corrupted would fail the tests of the sites after it. */
  leavesAppIntact: boolean;
}

/** Every leaf value of every reply, by its path. */
type ReplyValues = Map<string, unknown>;

interface Replay {
  script: Script;
  clean: ReplyValues;
  /** The paths whose values differ between runs of clean code. */
  noise: Set<string>;
}

export class Forecast {
  private constructor(
    private readonly watched: Watched,
    private readonly replays: Map<TestSpan, Replay>,
    /** The tests that send all their requests through Playwright's `request`, and none from a browser or with `fetch`. */
    private readonly direct: Set<TestSpan>,
    /** The tests clean up after themselves, so one started app can serve site after site. */
    private readonly isRepeatable: boolean,
  ) {}

  /**
   * Replays the tests on clean code. The second run is in reverse order, so that ids and other values that depend on
   * earlier tests count as noise.
   */
  static async learn(mutantCopy: MutantCopy, watched: Watched): Promise<Forecast> {
    const { served, tests } = watched;
    const steps = recordedSteps(served).map((step) => {
      const [before, own] = [served[step.id - 2], served[step.id - 1] as ServedRequest];
      // A test that fails halfway still cleans up after itself.
      return { ...step, isSkippable: true, together: own.at < (before?.ended ?? 0) };
    });
    const scripts = tests.map(({ at, until }) =>
      keeping(steps, ({ id }) => at <= (served[id - 1]?.at ?? 0) && (served[id - 1]?.at ?? 0) <= until),
    );
    const replays = new Map<TestSpan, Replay>();
    const direct = new Set<TestSpan>();

    const first = await mutantCopy.run([...scripts, ...scripts]);
    const second = (await mutantCopy.run(scripts.toReversed())).reverse();
    for (const [index, test] of tests.entries()) {
      const [script = [], answers = []] = [scripts[index], first[index]];
      const recorded = script.map(({ id }) => served[id - 1] as ServedRequest);
      if (recorded.every(({ request }) => !request.headers['sec-fetch-mode'])) direct.add(test);
      const statuses = (all: ({ status: number } | undefined)[]) =>
        String(all.map((each) => each?.status).sort());
      if (!script.length || statuses(answers) !== statuses(recorded.map(({ reply }) => reply))) continue;
      const clean = replyValues(answers);
      replays.set(test, {
        script,
        clean,
        noise: new Set(differing(clean, replyValues(second[index] ?? []))),
      });
    }
    const changed = tests.filter((test, index) => {
      const replay = replays.get(test);
      return replay && differs(replay, first[tests.length + index] ?? []);
    });
    // A test that changes the app's initial data cannot be replayed twice. If there are few such tests, leave them out.
    const isRepeatable = replays.size - changed.length >= MIN_REPLAYABLE_SHARE * tests.length;
    if (isRepeatable) for (const test of changed) replays.delete(test);
    return new Forecast(watched, replays, direct, isRepeatable);
  }

  /** Until they are refined, the forecasts say that any test which reaches a site may fail. */
  begin(sites: number[]): Map<number, SiteForecast> {
    const { reach, tests } = this.watched;
    return new Map(
      sites
        .toSorted((a, b) => a - b)
        .map((site) => {
          const reaching = reach.get(site) ?? [];
          const needsStart = reaching === 'all';
          const mayFail = needsStart ? tests : reaching;
          return [site, { mayFail, changed: [], needsStart, isStartable: true, leavesAppIntact: true }];
        }),
    );
  }

  /** Replays more tests for each site, until so many have changed or none is left. */
  async refine(mutantCopy: MutantCopy, forecasts: Map<number, SiteForecast>, enough: number): Promise<void> {
    const waiting = [...forecasts]
      .filter(
        ([, each]) =>
          each.isStartable && !each.changed.length && each.mayFail.some((test) => this.replays.has(test)),
      )
      .sort(([, a], [, b]) => Number(a.needsStart) - Number(b.needsStart));
    // Sites that are near each other are often caught by one test, so the tests that changed last go first.
    const recent: TestSpan[] = [];
    const retried = new Set<number>();
    for (let first; (first = waiting.shift());) {
      let [site, forecast] = first;
      const refineUntilRestartNeeded = async (send: Send) => {
        for (;;) {
          await this.refineSite(send, site, forecast, enough, recent);
          recent.unshift(...forecast.changed);
          const [next] = waiting;
          if (!forecast.leavesAppIntact || !this.isRepeatable || !next || next[1].needsStart) return;
          [site, forecast] = next;
          waiting.shift();
        }
      };
      await mutantCopy
        .started({ on: forecast.needsStart ? [site] : [] }, refineUntilRestartNeeded)
        .catch((error: unknown) => {
          if (!(error instanceof CopyFailure)) throw error;
          forecast.isStartable = false;
        });
      const damaged = !forecast.leavesAppIntact && this.isRepeatable && forecast.changed.at(-1);
      if (damaged && !retried.has(site) && (await this.learnMoreNoise(mutantCopy, damaged))) {
        retried.add(site);
        waiting.unshift([site, Object.assign(forecast, { changed: [], leavesAppIntact: true })]);
      }
    }
  }

  isDirect(test: TestSpan): boolean {
    return this.direct.has(test);
  }

  /** The changed tests that can be tried in one run with those of other sites. */
  shareable({ changed, leavesAppIntact }: SiteForecast): TestSpan[] {
    return leavesAppIntact ? changed.filter((test) => this.isDirect(test)) : [];
  }

  /**
   * Replays a test on a new start of clean code, and returns whether it shows noise that was not known. A value that was the same
   * by chance in the first runs would otherwise make every site seem to damage the app, and cost each its own run of the suite.
   */
  private async learnMoreNoise(mutantCopy: MutantCopy, test: TestSpan): Promise<boolean> {
    const { script, clean, noise } = this.replays.get(test) as Replay;
    const known = noise.size;
    for (const answers of await mutantCopy.run(Array<Script>(NOISE_REPLAYS).fill(script)))
      for (const path of differing(clean, replyValues(answers))) noise.add(path);
    return noise.size > known;
  }

  private async refineSite(
    send: Send,
    site: number,
    forecast: SiteForecast,
    enough: number,
    recent: TestSpan[],
  ): Promise<void> {
    const left = new Set(forecast.mayFail);
    if (this.replays.size >= MIN_REPLAYABLE_SHARE * this.watched.tests.length)
      for (const test of left) if (!this.replays.has(test)) left.delete(test);
    // A browser test fails only once it has waited in vain, so those come last.
    const tests = [...new Set([...recent, ...left])]
      .filter((test) => left.has(test))
      .sort((a, b) => Number(this.isDirect(b)) - Number(this.isDirect(a)));
    for (const test of tests) {
      const replay = this.replays.get(test);
      if (forecast.changed.length >= enough) break;
      if (!replay) continue;
      const answers = await send(switchedTo(site, replay.script));
      if (differs(replay, answers)) {
        forecast.changed.push(test);
        forecast.leavesAppIntact = !differs(replay, await send(switchedTo('none', replay.script)));
        if (!forecast.leavesAppIntact) break;
      } else if (forecast.needsStart || answers.some((answer) => reachedBy(answer).includes(site)))
        left.delete(test);
    }
    forecast.mayFail = [...left];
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
