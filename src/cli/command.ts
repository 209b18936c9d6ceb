import { Command, InvalidArgumentError, Option } from 'commander';
import { openLab, Stopped, type OpenLab, type RunOptions } from '../lab/api/index.ts';
import { print } from './output.ts';
import { ProgressPrinter } from './progress.ts';

/** A command's answer: `json` with `--json`, else `text`. */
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

/** A command that runs copies. */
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

export const wholeNumber = (least: number, most: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
};

export function minutes(text: string): number {
  if (Number(text) > 0 && Number(text) <= 10_000) return Number(text);
  throw new InvalidArgumentError('Give a number of minutes, such as 30.');
}

/** Makes an action of a function that needs no workspace. Commander passes the command itself last. */
export const printingResult =
  <Args extends unknown[]>(act: (...args: Args) => Promise<Result>) =>
  async (...args: unknown[]): Promise<void> => {
    const { json, text, exitCode = 0 } = await act(...(args as Args));
    if ((args.at(-1) as Command).opts().json) process.stdout.write(`${JSON.stringify(json, null, 2)}\n`);
    else print(process.stdout, text);
    process.exitCode = exitCode;
  };

const FORCE_EXIT_AFTER_MS = 5000;

/** Works with the workspace open. Ctrl-C stops its jobs, and it ends once they have cleaned up. */
export async function withLab<T>(command: Command, work: (context: Context) => Promise<T>): Promise<T> {
  const { sandbox, jobs } = command.opts<RunOptions>();
  const controller = new AbortController();
  let stoppedAt: number | undefined;
  function stop(): void {
    // npm passes one Ctrl-C on as two. A later one gives up on the clean-up, which the next start then does.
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

/** Makes an action that has the workspace open. */
export const inLab = <Args extends unknown[]>(act: (context: Context, ...args: Args) => Promise<Result>) =>
  printingResult((...args: Args) =>
    withLab(args.at(-1) as Command, (context) => context.progress.during(() => act(context, ...args))),
  );

/** An option's amount in dollars. */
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

/** A command with an action of its own takes the `--json` that was meant for its subcommand. */
export function forwardJsonOption(parent: Command, acting: Command): void {
  if (parent.opts().json) acting.setOptionValue('json', true);
}
