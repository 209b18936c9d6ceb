// Validates and tries each host file that the agent writes, and keeps the best one whose suites are verified.
import { clip, InputError, MachineError, plural } from '../../core/index.ts';
import {
  compareTrials,
  isWorkingTrial,
  tryHostFile,
  type HostTrial,
  type ReadyCandidates,
  type TrialContext,
} from '../../engine/index.ts';
import { hostOf, markedAsModels } from '../../source/index.ts';
import { verifySuites } from './genuine.ts';

export const MAX_HOST_TRIES = 8;
const MAX_TIME_LIMIT_SECONDS = 3600;

export class HostFileTrials {
  /** The best attempt that passed tests and whose suites were verified. */
  best: HostTrial | undefined;
  private readonly tried = new Set<string>();

  constructor(
    private readonly context: TrialContext,
    private readonly about: { name: string; model: string; guesses?: ReadyCandidates; maxChars: number },
  ) {}

  get works(): boolean {
    return !!this.best && isWorkingTrial(this.best);
  }

  get isOver(): boolean {
    return this.works || this.tried.size >= MAX_HOST_TRIES;
  }

  /** Returns the message for the model. A file that is rejected without being run does not use up a try. */
  async try(written: string): Promise<string> {
    const { job, tree } = this.context;
    const text = markedAsModels(written, this.about.model);
    try {
      const { id, file } = hostOf(tree, Buffer.from(written), 'bugwalk.yaml');
      if (file.name !== this.about.name) return `Nothing was run. \`name\` must stay ${this.about.name}.`;
      if (file.image) return 'Nothing was run. Only the user may choose an `image`.';
      if (file.suite.some((suite) => suite.without_browser))
        return 'Nothing was run. Leave out `without_browser`: only one command of a suite can be checked.';
      const limits = Object.entries(file.limits ?? {});
      if (limits.some(([key, value]) => key.endsWith('_seconds') && value > MAX_TIME_LIMIT_SECONDS))
        return `Nothing was run. No time limit may be over ${MAX_TIME_LIMIT_SECONDS} s.`;
      if (this.tried.has(id)) return 'Nothing was run. You have tried that very file.';
      this.tried.add(id);
      job.note(`Trying the model's host file (${this.tried.size} of at most ${MAX_HOST_TRIES})`);
      return await this.judge(await tryHostFile(this.context, text, this.about.guesses));
    } catch (error) {
      if (job.signal.aborted || !(error instanceof InputError || error instanceof MachineError)) throw error;
      return `It could not be run.\n${error.message}`;
    }
  }

  private async judge(tried: HostTrial): Promise<string> {
    const outcome = trialText(tried, this.about.maxChars);
    if (!tried.result || (this.best && compareTrials(tried, this.best) <= 0)) return outcome;
    const { job } = this.context;
    job.note("Checking that its suites run the app's tests on the app's source");
    const { refusal, warnings } = await verifySuites(tried.result.bench, tried.result.run);
    if (refusal) {
      job.note(`That host file is refused. ${refusal}`);
      return `That host file is refused. ${refusal}`;
    }
    const text = markedAsModels(tried.text, this.about.model);
    this.best = { ...tried, text, warnings: [...tried.warnings, ...warnings] };
    return isWorkingTrial(tried)
      ? 'That host file works.'
      : `It is kept, but too many tests fail. ${outcome}`;
  }
}

export function trialText({ stage, passed, failed, output }: HostTrial, maxChars: number): string {
  const counts = `${plural(passed, 'test')} passed and ${failed} failed`;
  const summary = stage === 'done' ? `${counts}.` : `It stopped at \`${stage}\`.`;
  return `${summary} The output:\n${clip(output.trim(), maxChars)}`;
}
