// Runs many suspects' checks on one fresh copy, to see which of them fail.
import { observe, type Bench } from '../../engine/index.ts';
import type { Script } from '../../source/index.ts';
import { assertionIn, onHost } from './findings/rerun.ts';
import type { Suspect } from './suspect.ts';
import { checkFiles, SuspectWriter } from './writer.ts';

/** An app that starts within this gets fresh data for each check. */
const QUICK_START_MS = 1500;
const BATCH_SIZE = 40;

interface TrialResult {
  passed: boolean;
  /** The message of the suspect's own assertion, if that has failed. */
  failure?: string;
}

export class HuntCheckRunner {
  private copies = 0;

  constructor(readonly bench: Bench) {}

  get startsQuickly(): boolean {
    return (this.bench.timings?.start ?? Infinity) < QUICK_START_MS;
  }

  /** Names a track of the timeline. */
  copyName(what: string): string {
    return `${what} ${++this.copies}`;
  }

  /** Tries as many of the suspects as there is time for. */
  async failing(
    what: string,
    suspects: Suspect[],
    until: number,
  ): Promise<Record<'failed' | 'passed' | 'tried', Suspect[]>> {
    const results: TrialResult[] = [];
    while (results.length < suspects.length && (!results.length || Date.now() < until)) {
      const some = suspects.slice(results.length, results.length + BATCH_SIZE);
      results.push(
        ...(await this.run(
          what,
          some.map((suspect) => [suspect, suspect.script]),
          some.some(({ needsRestartAfter }) => needsRestartAfter),
        )),
      );
    }
    return {
      failed: suspects.filter((_, at) => results[at]?.failure),
      passed: suspects.filter((_, at) => results[at]?.passed),
      tried: suspects.slice(0, results.length),
    };
  }

  /** For each script, whether the suspect's check still fails with it. */
  async shows(suspect: Suspect, scripts: Script[]): Promise<boolean[]> {
    const whole = scripts.filter((script) => suspect.keeps?.(script) ?? true);
    // If no shorter script is left to try, the confirmation decides.
    if (whole.length === 1 && whole[0] === suspect.script) return [true];
    const results = await this.run(
      'shrinking',
      whole.map((script) => [suspect, script]),
      this.startsQuickly || !!suspect.needsRestartAfter,
    );
    return scripts.map((script) => !!results[whole.indexOf(script)]?.failure);
  }

  async run(what: string, all: [Suspect, Script][], isAfresh: boolean): Promise<TrialResult[]> {
    if (!all.length) return [];
    const titles = all.map(([{ title }], at) => `${at + 1}. ${title}`);
    const tests = all.map(([suspect, script], at) =>
      new SuspectWriter(suspect, script, at + 1, true).test(titles[at] ?? ''),
    );
    const between = `test.afterEach(async () => {\n  test.slow();\n  await inflict('${isAfresh ? 'start afresh' : 'revive the app'}');\n});\n`;
    const { bench } = this;
    const copy = onHost(bench, this.copyName(what), 1);
    const seen = await observe(bench, checkFiles([...(all.length > 1 ? [between] : []), ...tests]), [copy], {
      detects: () => true,
    });
    return all.map(([{ should }], at) => {
      const result = seen.find(({ title }) => title === titles[at]);
      return { passed: result?.outcome === 'passed', failure: result && assertionIn(result, should) };
    });
  }
}
