// Tries one host file: installs, builds and starts the app, and runs its suites once.
import { stripVTControlCharacters } from 'node:util';
import type { Reason } from '../../../contract/verdict.ts';
import { keyOf, type RunningJob, type Tree } from '../../core/index.ts';
import { hostOf, withValues, type SetupStage } from '../../source/index.ts';
import { CopyFailure, openBench, RunFailure, type Bench } from '../copy/bench.ts';
import { onCore } from '../copy/cores.ts';
import type { SandboxChoice } from '../sandbox/backends.ts';
import { fails } from '../suite/judge.ts';
import {
  cleanRun,
  countPassed,
  NoTestsRan,
  type CleanRun,
  type CleanRunObserver,
  type SuiteResult,
} from './clean-run.ts';
import { findApp, type ReadyCandidates } from './find-app.ts';
import { commonestError } from './warnings.ts';

/** Where host files for one app are tried. */
export interface TrialContext {
  job: RunningJob;
  sandbox: SandboxChoice;
  tree: Tree;
  /** The host file's path, for messages. */
  file: string;
  jobs?: number;
  /** Suites that passed tests in earlier attempts. Such a suite is not run again while only other suites change. */
  passing?: Map<string, SuiteResult & { output: string }>;
}

export interface HostTrial {
  /** The host file, with what the running app showed. */
  text: string;
  /** The stage at which the trial stopped. */
  stage: SetupStage;
  reason?: Reason;
  /** What the failed step or the app printed, with the messages of failed tests. */
  output: string;
  /** What most of the failed tests said. */
  commonestError?: string;
  passed: number;
  failed: number;
  /** How many suites passed a test. At the stage `suite`, the next one did not. */
  suites: number;
  /** Not yet journalled, since they apply only if this host file is chosen. */
  warnings: string[];
  /** At the stage `done`: the first run of a baseline on this bench. */
  result?: { bench: Bench; run: CleanRun };
}

/** With `guesses`, it also finds `ready` and the related keys. Throws InputError if the text is no valid host file. */
export async function tryHostFile(
  context: TrialContext,
  text: string,
  guesses?: ReadyCandidates,
): Promise<HostTrial> {
  const { job, tree, file, sandbox, jobs } = context;
  const tried: HostTrial = {
    text,
    stage: 'start',
    output: '',
    passed: 0,
    failed: 0,
    suites: 0,
    warnings: [],
  };
  const add = (output: Buffer | string) =>
    void (tried.output += `${stripVTControlCharacters(String(output))}\n`);
  const observer: CleanRunObserver = {
    onOutput: add,
    onWarning: (warning) => void tried.warnings.push(warning),
    async onSuite(suite, runIt) {
      const from = tried.output.length;
      const key = keyOf({ ...hostWith(tried.text).file, suite });
      const known = context.passing?.get(key);
      const result = known ?? (await runIt());
      const { run } = result;
      if (known) add(known.output);
      else if (countPassed(run)) context.passing?.set(key, { ...result, output: tried.output.slice(from) });
      const failed = run.tests.filter(fails);
      add(failed.map(({ message }) => message).join('\n'));
      tried.passed += countPassed(run);
      tried.failed += failed.length + run.faults.length;
      const error = commonestError([run]);
      tried.commonestError = error ?? tried.commonestError;
      if (!countPassed(run)) {
        // What the earlier suites printed would only mislead a repair.
        tried.output = tried.output.slice(from);
        throw new NoTestsRan(`No test passes. ${error ? `The commonest error is: ${error}` : run.silence}`);
      }
      tried.suites++;
      return result;
    },
  };
  const hostWith = (yaml: string) => hostOf(tree, Buffer.from(yaml), file);
  const opened = await openBench(job, hostWith(text), sandbox);
  try {
    const { found, output } = await findApp(opened, guesses, observer.onWarning);
    add(output);
    tried.text = withValues(text, found);
    const host = hostWith(tried.text);
    tried.stage = 'suite';
    const servers = host.file.suite.map((suite) => suite.server);
    const run = await onCore(opened, jobs, () => cleanRun({ ...opened, host }, 1, servers, observer));
    Object.assign(tried, { stage: 'done', result: { bench: { ...opened, host }, run } });
  } catch (error) {
    if (!(error instanceof RunFailure)) throw error;
    tried.reason = { code: error.code, message: error.message };
    if (error instanceof CopyFailure) tried.stage = failedHostKey(error) ?? tried.stage;
    add((error instanceof CopyFailure && error.details?.output) || error.message);
  }
  add(tried.warnings.join('\n'));
  return tried;
}

/** The key of the host file whose command failed. */
export const failedHostKey = ({ details, code }: CopyFailure): SetupStage | undefined =>
  details?.step ?? (code === 'install_failed' ? 'install' : undefined);
