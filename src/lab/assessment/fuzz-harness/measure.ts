import { existsSync } from 'node:fs';
import { mkdtemp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { HarnessReason, InputUse } from '../../../contract/harness.ts';
import { isFolder, type RunningJob } from '../../core/index.ts';
import { lastLines, TIMED_OUT } from '../../engine/index.ts';
import { AT_ONCE_RUNS, crashLocation, type FuzzerStop } from './blame.ts';
import { cargoFuzz } from './cargo-fuzz.ts';
import type { FuzzHarness } from './find.ts';
import { fuzz, type CompiledHarness, type FuzzProject, type FuzzRun } from './fuzzer.ts';
import { analyseInputUse, type InputUsage } from './input-use.ts';
import { jazzer } from './jazzer.ts';
import { crashIn, executedRuns, type Crash } from './libfuzzer.ts';
import { inputsFrom, replayInputs } from './replay.ts';

/** The measurements of a harness, up to the stage at which it stopped. */
export interface HarnessObservations {
  /** Why it did not compile, or could not be tried. */
  refusal?: HarnessReason;
  /** Absent unless its first run succeeded. */
  firstEdges?: number;
  trial?: { runs: number; lastEdges: number; runsPerSecond?: number; waitedShare: number };
  stop?: FuzzerStop & { input?: Buffer };
  /** How it uses its input. Absent if the replay was inconclusive. */
  reading?: Omit<InputUsage, 'use'> & { use: InputUse };
}

/** A replay uses this many inputs, or as many as the harness runs in two seconds if that is fewer. */
const MAX_REPLAY_INPUTS = 64;
const MIN_REPLAY_INPUTS = 8;
/** With fewer inputs, seeing no effect does not show that the input is unused. */
const MIN_INPUTS_TO_CONCLUDE_UNUSED = 32;

/**
 * The shell's exit code for SIGKILL. It comes from outside, because libFuzzer itself stops a harness that uses too much
 * memory.
 */
const KILLED = 137;
const WAS_KILLED: HarnessReason = {
  code: 'machine_fault',
  message: 'Something else killed the fuzzer, as a system that is short of memory does. Try again.',
};

/**
 * Compiles a harness, runs it once, fuzzes it for `seconds` (the trial), and replays the inputs that the trial kept.
 */
export async function measureHarness(
  job: RunningJob,
  project: FuzzProject,
  harness: FuzzHarness,
  seconds: number,
): Promise<HarnessObservations> {
  const say = (doing: string) => job.note(`${harness.file}: ${doing}`);
  say('compiling');
  const fuzzer = await (harness.engine === 'cargo-fuzz' ? cargoFuzz : jazzer)(project, harness);
  if ('code' in fuzzer) return { refusal: fuzzer };

  say('running once');
  const once = await fuzz(project, fuzzer, { flags: ['-runs=0'] });
  if (once.code === KILLED) return { refusal: WAS_KILLED };
  if (!once.isWhole) return { stop: await investigateCrash(project, fuzzer, harness, once, true) };
  const firstEdges = once.last?.edges ?? 0;

  say(`fuzzing for ${seconds} s`);
  const home = join(project.copy, harness.home);
  const seeds = join(home, 'corpus', harness.name);
  // libFuzzer writes to the first folder only.
  const corpus = [
    await mkdtemp(join(project.sandbox.root, 'corpus-')),
    ...((await isFolder(seeds)) ? [seeds] : []),
  ];
  const dictionary = [join(home, `${harness.name}.dict`)].filter(existsSync).map((file) => `-dict=${file}`);
  const ran = await fuzz(project, fuzzer, {
    inputs: corpus,
    flags: [`-max_total_time=${seconds}`, ...dictionary],
    seconds,
  });
  if (ran.code === KILLED) return { refusal: WAS_KILLED };
  if (ran.output.includes('ParseDictionaryFile: ')) {
    const message = `libFuzzer cannot read ${harness.name}.dict. Give it one quoted word a line:${lastLines(ran.output, 3)}`;
    return { refusal: { code: 'does_not_compile', message } };
  }
  const runs = executedRuns(ran.output) ?? ran.last?.runs ?? 0;
  const { runsPerSecond, waitedShare } = ran;
  const trial = { runs, lastEdges: ran.last?.edges ?? firstEdges, runsPerSecond, waitedShare };
  const atOnce = !!ran.inited && runs - ran.inited.runs <= AT_ONCE_RUNS;
  const stop = ran.isWhole ? undefined : await investigateCrash(project, fuzzer, harness, ran, atOnce);
  if (stop && (!stop.repeats || stop.crash.kind === 'hang')) return { firstEdges, trial, stop };

  const count = Math.min(MAX_REPLAY_INPUTS, Math.floor(stop ? MAX_REPLAY_INPUTS : 2 * (runsPerSecond ?? 0)));
  if (count < MIN_REPLAY_INPUTS) return { firstEdges, trial, stop };
  say('replaying its inputs');
  const inputs = await inputsFrom(corpus, count);
  const replayed = await replayInputs(project, fuzzer, inputs);
  if (!replayed) return { firstEdges, trial, stop };
  // A trial that a crash cut short may have been too brief to time.
  if (stop) trial.runsPerSecond = Math.max(runsPerSecond ?? 0, replayed.runsPerSecond ?? 0) || undefined;

  let reading: HarnessObservations['reading'] = analyseInputUse(replayed.inputs);
  if (fuzzer.dropsInput) reading = { ...reading, use: 'ignored' };
  else if (reading.use === 'switches' && (stop || count < MIN_INPUTS_TO_CONCLUDE_UNUSED)) reading = undefined;
  else if (reading.use === 'ignored' || reading.use === 'length') {
    // A harness that is stuck at a guard runs the same code on every input, but compares other values.
    const values = await replayInputs(project, fuzzer, inputs, ['-use_value_profile=1']);
    if (values && analyseInputUse(values.inputs).steeredEdges) reading = { ...reading, use: 'compared' };
    else if (!values || stop || count < MIN_INPUTS_TO_CONCLUDE_UNUSED) reading = undefined;
  }
  return { firstEdges, trial, stop, reading };
}

const parseCrash = (run: FuzzRun): Crash => ({
  ...crashIn(run.output),
  ...(run.code === TIMED_OUT && { kind: 'hang', message: 'no answer' }),
});

/** Parses a crash, and checks whether its input also crashes a fresh process. */
async function investigateCrash(
  project: FuzzProject,
  fuzzer: CompiledHarness,
  harness: FuzzHarness,
  run: FuzzRun,
  atOnce: boolean,
): Promise<HarnessObservations['stop']> {
  const crash = parseCrash(run);
  const dropsInput = fuzzer.dropsInput && harness.engine === 'jazzer.js';
  const place = await crashLocation(crash, harness, { copy: project.copy, cwd: fuzzer.cwd });
  const input = crash.artifact ? await readFile(crash.artifact).catch(() => undefined) : undefined;
  if (!crash.artifact || !input || crash.kind === 'hang')
    return { crash, place, atOnce, input, repeats: false, dropsInput };
  const again = await fuzz(project, fuzzer, { inputs: [crash.artifact] });
  const second = parseCrash(again);
  const repeats =
    !again.isWhole && second.kind === crash.kind && second.frames[0]?.file === crash.frames[0]?.file;
  return { crash, place, atOnce, input, repeats };
}
