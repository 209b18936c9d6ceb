import { Command, InvalidArgumentError, Option } from 'commander';
import { openLab, Stopped, type OpenLab, type RunOptions } from '../lab/api/index.ts';
import { print } from './output.ts';
import { ProgressPrinter } from './progress.ts';

/** What a command prints: `json` with `--json`, else `text`. */
export interface Result {
  json: object;
  text: string;
  exitCode?: number;
}

export interface Context {
  lab: OpenLab;
  /** Aborts on Ctrl-C. */
  signal: AbortSignal;
  progress: ProgressPrinter;
  /** For the lab's jobs: `--sandbox`, `--jobs`, the signal and live progress. */
  run: RunOptions;
}

/** Every command takes `--json`. */
export const command = (name: string, description: string): Command =>
  new Command(name).description(description).option('--json', 'print one JSON object on standard output');

/** A command that runs copies, and so takes `--sandbox` and `--jobs`. */
export const sandboxCommand = (name: string, description: string): Command =>
  command(name, description)
    .addOption(
      new Option('--sandbox <kind>', 'where copies run (default: docker if an engine answers)').choices([
        'local',
        'docker',
      ]),
    )
    .option('--jobs <n>', 'copies at a time (default: one a core)', wholeNumber(1, 256));

export const REPLACE_OPTION = ['--replace', 'replace what is already there'] as const;

export const KEY_OPTION = ['--key <pem>', 'accept only an export that this public key signed'] as const;

export const wholeNumber = (min: number, max: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
};

export function minutes(text: string): number {
  if (Number(text) > 0 && Number(text) <= 10_000) return Number(text);
  throw new InvalidArgumentError('Give a number of minutes, such as 30.');
}

/** Makes a Commander action that prints `act`'s result and sets the exit code. Commander passes the command last. */
export const printingResult =
  <Args extends unknown[]>(act: (...args: Args) => Promise<Result>) =>
  async (...args: unknown[]): Promise<void> => {
    const { json, text, exitCode = 0 } = await act(...(args as Args));
    if ((args.at(-1) as Command).opts().json) process.stdout.write(`${JSON.stringify(json, null, 2)}\n`);
    else print(process.stdout, text);
    process.exitCode = exitCode;
  };

const FORCE_EXIT_AFTER_MS = 5000;

/** Runs `work` with the workspace open. Ctrl-C cancels its jobs, and this returns once they have cleaned up. */
export async function withLab<T>(command: Command, work: (context: Context) => Promise<T>): Promise<T> {
  const { sandbox, jobs } = command.opts<RunOptions>();
  const controller = new AbortController();
  let stoppedAt: number | undefined;
  function stop(): void {
    // npm forwards one Ctrl-C as two signals, so only a later one exits at once. The next start then cleans up.
    if (Date.now() - (stoppedAt ??= Date.now()) > FORCE_EXIT_AFTER_MS) process.exit(3);
    controller.abort(new Stopped('cancelled'));
  }
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, stop);
  const { signal } = controller;
  const progress = new ProgressPrinter(process.stderr);
  const lab = await openLab();
  try {
    const { watch: onOutput, queue: onQueue } = progress.waiting;
    const run = { sandbox, jobs, signal, onEntry: progress.show, onOutput, onQueue };
    return await work({ lab, signal, progress, run });
  } finally {
    await lab.close();
    progress.clear();
  }
}

/** Like `printingResult`, for an action that needs the workspace. */
export const inLab = <Args extends unknown[]>(act: (context: Context, ...args: Args) => Promise<Result>) =>
  printingResult((...args: Args) =>
    withLab(args.at(-1) as Command, (context) => context.progress.during(() => act(context, ...args))),
  );

/** Parses an option's amount in US dollars. */
export function dollars(text: string): number {
  const usd = Number(/^\$?((\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?)$/i.exec(text)?.[1]);
  if (usd < 100_000) return usd;
  throw new InvalidArgumentError('Give an amount in US dollars, such as 0.25.');
}

/** Adds the options of a command that may call a model. */
export const withModelOptions = (command: Command, whatFor: string): Command =>
  command
    .option('--model <name>', `a model of settings.yaml, ${whatFor}`)
    .option('--budget <usd>', 'the most that it may cost', dollars, 1);

export interface ModelFlags {
  model?: string;
  budget: number;
}

/** Commander gives `--json` to a parent command that has that option too, so pass it on to the subcommand. */
export function forwardJsonOption(parent: Command, acting: Command): void {
  if (parent.opts().json) acting.setOptionValue('json', true);
}
