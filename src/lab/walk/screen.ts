// Finds the sites whose wrong code the suite misses.
import { testId, testLabel, type Baseline, type Suite } from '../../contract/host.ts';
import type { TestResult } from '../../contract/observations.ts';
import type { TestSpan } from '../../runner/protocol.cts';
import { shellWord } from '../base/files.ts';
import { CopyFailure } from '../copy/bench.ts';
import { TAKES_OPTIONS } from '../suite/harness.ts';
import { fails } from '../suite/judge.ts';
import { runSuite } from '../suite/run.ts';
import type { Rig } from '../probe/rig.ts';
import type { Watched } from './watch.ts';

/** A file that takes less is run whole: to prove a choice of its tests would take longer. */
const QUICK_FILE_MS = 2500;

interface Catch {
  why: string;
  test?: TestResult;
}

export class Screen {
  /** Whether a choice of one file's tests passes by itself on clean code. */
  private readonly proofs = new Map<string, Promise<boolean>>();

  constructor(
    private readonly baseline: Baseline,
    private readonly watched: Watched[],
  ) {}

  isCovered(site: number): boolean {
    return this.watched.some(({ reach }) => reach.has(site));
  }

  /** What catches the site among the tests that reach it, if anything does. */
  async catcher(rig: Rig, site: number): Promise<string | undefined> {
    for (const [index, { reach, tests }] of this.watched.entries()) {
      const reaching = reach.get(site);
      if (!reaching) continue;
      const chosen = reaching === 'all' ? undefined : choose(reaching, tests);
      let caught = await this.run(rig, index, [site], chosen && [...chosen.values()].flat());
      const file = caught?.test?.file;
      // A test may fail only because the one before it was left out.
      if (
        chosen &&
        caught &&
        !(await this.isProved(rig, index, chosen.get(file ?? '') ?? [...chosen.values()].flat()))
      )
        caught = await this.run(rig, index, [site]);
      if (caught) return caught.why;
    }
    return undefined;
  }

  /** Runs the whole suite on the sites all at once, and on halves of them while it fails. */
  async catchersOfAll(rig: Rig, sites: number[]): Promise<Map<number, string>> {
    let caught: Catch | undefined;
    for (const index of sites.length ? this.watched.keys() : []) caught ??= await this.run(rig, index, sites);
    if (!caught) return new Map();
    if (sites.length === 1) return new Map(sites.map((site) => [site, caught.why]));
    const half = sites.length >> 1;
    return new Map([
      ...(await this.catchersOfAll(rig, sites.slice(0, half))),
      ...(await this.catchersOfAll(rig, sites.slice(half))),
    ]);
  }

  private isProved(rig: Rig, index: number, places: string[]): Promise<boolean> {
    const key = [index, ...places].join('\n');
    const proof = this.proofs.get(key) ?? this.run(rig, index, [], places).then((caught) => !caught);
    this.proofs.set(key, proof);
    return proof;
  }

  private async run(rig: Rig, index: number, on: number[], places?: string[]): Promise<Catch | undefined> {
    const { copy } = rig;
    const { baseline } = this;
    const suite = copy.bench.host.file.suite[index] as Suite;
    const name = suite.name ?? (this.watched.length > 1 ? `suite ${index + 1}` : '');
    const own = <T extends { suite: string }>(tests: T[]) => tests.filter((test) => test.suite === name);
    // The tests that fail on clean code too must not end the run.
    const allowed = 1 + own(baseline.setAside).filter(({ why }) => why !== 'skipped').length;
    const narrowed = (command: string) =>
      suite.runner === 'playwright' && TAKES_OPTIONS.test(command)
        ? command.replace(/\bplaywright test\b/, (start) =>
            [start, ...(places ?? []).map(shellWord), `--max-failures=${allowed}`].join(' '),
          )
        : command;

    try {
      await rig.reset({ on });
      if (baseline.servers[index] !== 'own') await copy.start();
      const { command, without_browser } = suite;
      const run = await runSuite(copy, index, {
        ...suite,
        command: narrowed(command),
        without_browser: without_browser && narrowed(without_browser),
      });
      const counted = new Set(own(baseline.passed).map(testId));
      const test = run.tests.find((each) => fails(each) && counted.has(testId(each)));
      if (test) return { why: testLabel(test), test };
      const fault = run.faults.find((each) => !baseline.faults.includes(each)) ?? run.silence?.split('\n')[0];
      return fault === undefined ? undefined : { why: fault };
    } catch (error) {
      if (!(error instanceof CopyFailure)) throw error;
      return { why: error.code === 'timeout' ? 'the suite hangs' : 'the app does not start' };
    }
  }
}

/** Playwright's filters for these tests, by file. */
function choose(reaching: TestSpan[], all: TestSpan[]): Map<string, string[]> {
  const chosen = new Map<string, string[]>();
  for (const file of [...new Set(reaching.map((test) => test.file))].sort()) {
    const inFile = (tests: TestSpan[]) => tests.filter((test) => test.file === file);
    const ms = inFile(all).reduce((sum, { at, until }) => sum + until - at, 0);
    const pattern = `${file.replace(/[^\w/-]/g, '.')}$`;
    const lines = [...new Set(inFile(reaching).map(({ line }) => line))];
    chosen.set(
      file,
      ms < QUICK_FILE_MS || lines.includes(undefined) ? [pattern] : lines.map((line) => `${pattern}:${line}`),
    );
  }
  return chosen;
}
