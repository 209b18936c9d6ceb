// Added to a host's own Playwright run, whatever its version. Appends one JSON line a run to $BUGWALK_REPORT.
import { appendFileSync } from 'node:fs';
import type { Reporter, Suite, TestCase, TestError, TestResult } from '@playwright/test/reporter';
import type { Logged, Switches } from './protocol.cts';

const { log, trials } = JSON.parse(process.env.BUGWALK_SWITCHES ?? '{}') as Switches;

/**
 * While a host file is being tried, this many failures with no pass end the run, since each further test may wait for
 * its timeout.
 */
const GIVE_UP_AFTER = { tests: 6, files: 3 };

/** Only a test's first attempt counts, so retries cannot hide a failure. */
function describe(test: TestCase) {
  const [, project, , ...titles] = test.titlePath();
  let file: Suite = test.parent;
  while (file.parent?.parent?.parent) file = file.parent;
  const first = test.results[0];
  const status = !first || first.status === 'interrupted' ? 'skipped' : first.status;
  const expected = trials ? 'passed' : test.expectedStatus;
  const asExpected = status === expected ? 'passed' : 'failed';
  return {
    file: (file.location ?? test.location).file,
    path: [project ?? '', ...titles.slice(0, -1)].filter(Boolean),
    title: test.title,
    outcome: status === 'skipped' || status === 'timedOut' ? status : asExpected,
    message: first?.error?.message,
  };
}

export default class SuiteReporter implements Reporter {
  private suite: Suite | undefined;
  private passed = 0;
  private readonly failedIn: string[] = [];
  private readonly errors: string[] = [];

  printsToStdio = () => false;

  onBegin(_: unknown, suite: Suite): void {
    this.suite = suite;
  }

  onError(error: TestError): void {
    this.errors.push(error.message ?? '');
  }

  onEnd(): void {
    const tests = (this.suite?.allTests() ?? []).map(describe);
    appendFileSync(process.env.BUGWALK_REPORT ?? '', `${JSON.stringify({ tests, errors: this.errors })}\n`);
  }

  private shouldGiveUp(): boolean {
    if (this.passed || this.failedIn.length < GIVE_UP_AFTER.tests) return false;
    const files = new Set(this.suite?.allTests().map((test) => test.location.file));
    return new Set(this.failedIn).size >= Math.min(GIVE_UP_AFTER.files, files.size);
  }

  onTestEnd(test: TestCase, { startTime, status, parallelIndex: worker }: TestResult): void {
    if (status === 'passed') this.passed++;
    else if (status !== 'skipped') this.failedIn.push(test.location.file);
    if (process.env.BUGWALK_TRIAL && this.shouldGiveUp()) process.kill(process.pid, 'SIGINT');
    // A walk uses each test's start and end times to tell which test reached a site.
    if (!log) return;
    const { file, path, title } = describe(test);
    const line = file === test.location.file ? test.location.line : undefined;
    const ran: Logged = {
      at: startTime.getTime(),
      until: Date.now(),
      worker,
      file,
      path,
      title,
      line,
    };
    appendFileSync(log, `${JSON.stringify(ran)}\n`);
  }
}
