// Sends a suite's recorded requests again, to tell which of its tests may fail with a site on. That is far quicker
// than to run them. It only chooses tests: a site is caught when a test has really failed.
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

/** One of so many tests that get other replies will nearly always fail. */
const ENOUGH = 4;
/** If this share of the tests can be sent again, the rest are left to the run of the whole suite. */
const MOST = 0.9;
const UNTELLING = /^(date|content-length|connection|keep-alive|x-bugwalk-.*)$/;

export interface SiteForecast {
  /** The tests that may fail. All others get the replies that they get on clean code. */
  doubtful: TestSpan[];
  /** Those of them that are seen to get other replies. */
  changed: TestSpan[];
  /** Those of these that can run beside the tests of other sites. */
  shareable: TestSpan[];
}

/** Each part of each reply, by its place. */
type Parts = Map<string, unknown>;

interface Replay {
  script: Script;
  clean: Parts;
  /** The places that differ between runs of clean code. */
  noise: Set<string>;
  /** It sends all its requests through Playwright's `request`, and none from a browser or by `fetch`. */
  isDirect: boolean;
}

export class Forecast {
  private constructor(
    private readonly tests: TestSpan[],
    private readonly replays: Map<TestSpan, Replay>,
    /** The tests clean up after themselves, so one started app can serve site after site. */
    private readonly isRepeatable: boolean,
  ) {}

  /** The second run goes backwards, so that ids and whatever else depends on earlier tests count as noise. */
  static async learn(rig: MutantCopy, { served, tests }: Watched): Promise<Forecast> {
    const steps = recordedSteps(served).map((step) => {
      const [before, own] = [served[step.id - 2], served[step.id - 1] as ServedRequest];
      // A test that fails halfway still cleans up after itself.
      return { ...step, isSkippable: true, together: own.at < (before?.ended ?? 0) };
    });
    const scripts = tests.map(({ at, until }) =>
      keeping(steps, ({ id }) => at <= (served[id - 1]?.at ?? 0) && (served[id - 1]?.at ?? 0) <= until),
    );
    const replays = new Map<TestSpan, Replay>();

    const first = await rig.run([...scripts, ...scripts]);
    const second = (await rig.run(scripts.toReversed())).reverse();
    for (const [index, test] of tests.entries()) {
      const [script = [], answers = []] = [scripts[index], first[index]];
      const recorded = script.map(({ id }) => served[id - 1] as ServedRequest);
      const statuses = (all: ({ status: number } | undefined)[]) =>
        String(all.map((each) => each?.status).sort());
      if (!script.length || statuses(answers) !== statuses(recorded.map(({ reply }) => reply))) continue;
      const clean = partsOf(answers);
      replays.set(test, {
        script,
        clean,
        noise: new Set(differing(clean, partsOf(second[index] ?? []))),
        isDirect: recorded.every(({ headers }) => !headers['sec-fetch-mode']),
      });
    }
    const changed = tests.filter((test, index) => {
      const replay = replays.get(test);
      return replay && differs(replay, first[tests.length + index] ?? []);
    });
    // A test that changes the app's own data tells nothing a second time. A few of them can be done without.
    const isRepeatable = replays.size - changed.length >= MOST * tests.length;
    if (isRepeatable) for (const test of changed) replays.delete(test);
    return new Forecast(tests, replays, isRepeatable);
  }

  /** A site gets none if the app does not start with it on. `reach` has the tests that run each site's code. */
  async outlooks(rig: MutantCopy, reach: Watched['reach']): Promise<Map<number, SiteForecast>> {
    const outlooks = new Map<number, SiteForecast>();
    // Code that runs outside any test, as when the app starts, needs a start of its own.
    const needsStart = (site?: number) => site === undefined || reach.get(site) === 'all';
    const waiting = [...reach.keys()].sort((a, b) => Number(needsStart(a)) - Number(needsStart(b)));
    for (let first; this.replays.size && (first = waiting.shift()) !== undefined;) {
      let site = first;
      const inTurn = async (send: Send) => {
        for (;;) {
          const { isTraceless, ...outlook } = await this.outlook(send, site, reach.get(site) ?? []);
          outlooks.set(site, outlook);
          if (!isTraceless || !this.isRepeatable || needsStart(site) || needsStart(waiting[0])) return;
          site = waiting.shift() as number;
        }
      };
      await rig.started({ on: needsStart(site) ? [site] : [] }, inTurn).catch((error: unknown) => {
        if (!(error instanceof CopyFailure)) throw error;
      });
    }
    return outlooks;
  }

  private async outlook(send: Send, site: number, reaching: TestSpan[] | 'all') {
    const tests = reaching === 'all' ? this.tests : reaching;
    const quiet = new Set<TestSpan>();
    const changed = new Map<TestSpan, Replay>();
    // Sites begin at different tests, so that fewer of them want the same one.
    const start = (site * 37) % tests.length;
    for (const test of [...tests.slice(start), ...tests.slice(0, start)]) {
      const replay = this.replays.get(test);
      if (changed.size >= ENOUGH) break;
      if (!replay) {
        if (this.replays.size >= MOST * this.tests.length) quiet.add(test);
        continue;
      }
      const answers = await send(switchedTo(site, replay.script));
      if (differs(replay, answers)) changed.set(test, replay);
      else if (reaching === 'all' || answers.some((answer) => reachedBy(answer).includes(site)))
        quiet.add(test);
    }

    // A site that leaves the app crashed, or a cache spoilt, would fail the tests of the sites after it.
    let isTraceless = true;
    for (const replay of changed.values())
      isTraceless &&= !differs(replay, await send(switchedTo('none', replay.script)));
    return {
      isTraceless,
      doubtful: tests.filter((test) => !quiet.has(test)),
      changed: [...changed.keys()],
      shareable: [...changed].flatMap(([test, { isDirect }]) => (isTraceless && isDirect ? test : [])),
    };
  }
}

const differs = ({ clean, noise }: Replay, answers: Answer[]) =>
  differing(clean, partsOf(answers)).some((place) => !noise.has(place));

const differing = (a: Parts, b: Parts) =>
  [...new Set([...a.keys(), ...b.keys()])].filter((place) => a.get(place) !== b.get(place));

function partsOf(answers: Answer[]): Parts {
  const parts: Parts = new Map();
  for (const [index, { status, headers, json, text }] of answers.entries()) {
    const own = Object.entries(headers).filter(([name]) => !UNTELLING.test(name));
    const body = json === undefined ? text.split('\n').map((line) => line.split(',')) : json;
    const whole = {
      status,
      headers: Object.fromEntries(own.map(([name, value]) => [name, String(value)])),
      body,
    };
    for (const [path, leaf] of leavesOf(whole)) parts.set(`${index} ${path.join()}`, leaf);
  }
  return parts;
}
