import { join } from 'node:path';
import type { HarnessReason } from '../../../contract/harness.ts';
import { shellWord } from '../../core/index.ts';
import { runCommand, type CommandResult, type Sandbox } from '../../engine/index.ts';
import type { FuzzHarness } from './find.ts';
import { FuzzLog, type FuzzOutput } from './log.ts';

/** Where a project's harnesses are built and run. */
export interface FuzzProject {
  sandbox: Sandbox;
  /** The absolute path of the project's copy. */
  copy: string;
  /** For builds that later jobs reuse. */
  cache: string;
  signal: AbortSignal;
}

/** A harness that has compiled. */
export interface CompiledHarness {
  /** Returns the argv that runs the harness on these folders or files, with these libFuzzer flags. */
  command: (inputs: string[], flags: string[]) => string[];
  env: Record<string, string>;
  /** The absolute folder that it runs in, and that relative paths in its crashes start from. */
  cwd: string;
  /** How long it may take to start, given the machine's current load. */
  startMs: number;
  /** Its source shows that it takes no input, or never uses it. */
  dropsInput?: boolean;
}

/** Compiles a harness, or returns the reason why that failed. */
export type FuzzEngine = (
  project: FuzzProject,
  harness: FuzzHarness,
) => Promise<CompiledHarness | HarnessReason>;

/** The time limit for one input. */
export const INPUT_SECONDS = 10;

export interface FuzzRun extends FuzzOutput {
  code: CommandResult['code'];
  /** The fuzzer ran to completion without crashing. */
  isWhole: boolean;
}

/** Runs a command in a folder of the copy, until it exits or times out. */
export const runIn = (
  { sandbox, signal }: FuzzProject,
  cwd: string,
  command: string,
  options: Omit<Parameters<typeof runCommand>[2], 'signal'>,
) => runCommand(sandbox, `cd ${shellWord(cwd)} && ${command}`, { ...options, signal });

/** Runs libFuzzer. `seconds` is how long it should take. */
export async function fuzz(
  project: FuzzProject,
  fuzzer: CompiledHarness,
  { inputs = [], flags = [], seconds = 0 }: { inputs?: string[]; flags?: string[]; seconds?: number },
): Promise<FuzzRun> {
  const { root } = project.sandbox;
  const words = fuzzer.command(inputs, ['-print_final_stats=1', `-artifact_prefix=${root}/`, ...flags]);
  const log = new FuzzLog(join(root, 'fuzzer.log'));
  // libFuzzer enforces its own limit per input. This limit catches a process that is stuck.
  const limitMs = fuzzer.startMs + (seconds + 2 * INPUT_SECONDS) * 1000;
  const { code } = await runIn(project, fuzzer.cwd, log.commandFor(words), {
    env: fuzzer.env,
    limitMs,
  }).finally(() => log.close());
  const { output, ...followed } = log.summary();
  return {
    ...followed,
    output,
    code,
    isWhole: code === 0 && (followed.last?.event === 'DONE' || /^Executed .* in \d+ ms$/m.test(output)),
  };
}

/** Returns the user's environment variables whose names match. */
export const inheritedVariables = (names: RegExp): Record<string, string> =>
  Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) =>
      value && names.test(name) ? [[name, value]] : [],
    ),
  );
