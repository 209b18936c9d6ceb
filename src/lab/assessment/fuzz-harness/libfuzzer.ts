// Reads what libFuzzer prints: https://llvm.org/docs/LibFuzzer.html#output

/** A line such as `#4651 NEW cov: 40 ft: 93 ...`. */
export interface FuzzerStatus {
  runs: number;
  event: string;
  edges: number;
}

export function parseStatusLine(line: string): FuzzerStatus | undefined {
  const found = /#(\d+)\t(INITED|NEW|REDUCE|RELOAD|pulse|DONE) +(?:cov: (\d+) )?.*exec\/s: /.exec(line);
  return found ? { runs: Number(found[1]), event: found[2] ?? '', edges: Number(found[3] ?? 0) } : undefined;
}

/** `-print_final_stats=1` gives this after a crash too. */
export function executedRuns(output: string): number | undefined {
  const count = /^stat::number_of_executed_units: (\d+)/m.exec(output)?.[1];
  return count === undefined ? undefined : Number(count);
}

export interface StackFrame {
  file: string;
  line: number;
}

export interface Crash {
  /** `detector` means one of Jazzer.js's bug detectors, such as the one for command injection. */
  kind: 'exception' | 'panic' | 'detector' | 'hang' | 'memory' | 'exit' | 'signal';
  message: string;
  /** Innermost first, without the frames of the language's runtime and of the fuzzer. */
  frames: StackFrame[];
  /** Where libFuzzer wrote the input. */
  artifact?: string;
}

const RUNTIME = /^node:|^\/rustc\/|\/rustlib\/src\/|\/libfuzzer-sys-[^/]+\/|\/@jazzer\.js\/|^eval at /;

function framesIn(text: string): StackFrame[] {
  return [...text.matchAll(/^\s+at (?:async )?(?:.*? \((.+):(\d+):\d+\)|(.+?):(\d+)(?::\d+)?)$/gm)]
    .map(([, file, line, bareFile, bareLine]) => ({
      file: file ?? bareFile ?? '',
      line: Number(line ?? bareLine),
    }))
    .filter(({ file }) => !RUNTIME.test(file));
}

/**
 * Parses why a run stopped early. The last report in the output counts, because a harness may print others and
 * continue.
 */
export function crashIn(output: string): Crash {
  const artifact = /Test unit written to (.+)$/m.exec(output)?.[1];
  const last = (pattern: RegExp) => [...output.matchAll(pattern)].at(-1);
  const crash = (kind: Crash['kind'], message: string, frames: StackFrame[] = []): Crash => ({
    kind,
    message,
    frames,
    artifact,
  });

  const fuzzerError = last(/==\d+== ?ERROR: libFuzzer: (.+)/g)?.[1] ?? '';
  if (fuzzerError.startsWith('timeout')) return crash('hang', fuzzerError);
  if (fuzzerError.startsWith('out-of-memory')) return crash('memory', fuzzerError);
  if (output.includes('JavaScript heap out of memory'))
    return crash('memory', 'JavaScript heap out of memory');
  if (fuzzerError.startsWith('fuzz target exited')) return crash('exit', fuzzerError);

  const panic = last(/^thread '.*'(?: \(\d+\))? panicked at (.+):(\d+):\d+:\n(.*)/gm);
  if (panic) {
    const [, file = '', line, message = ''] = panic;
    const at = RUNTIME.test(file) ? [] : [{ file, line: Number(line) }];
    return crash('panic', message, [...at, ...framesIn(output.slice(panic.index))]);
  }
  const thrown = last(/==\d+== (?!ERROR: libFuzzer)(Uncaught Exception: )?(.+)/g);
  if (thrown && !/^(Segmentation Fault|Fuzzing stopped by signal)/.test(thrown[2] ?? ''))
    return crash(thrown[1] ? 'exception' : 'detector', thrown[2] ?? '', framesIn(output.slice(thrown.index)));
  return crash(fuzzerError || thrown ? 'signal' : 'exit', fuzzerError || thrown?.[2] || 'the process ended');
}

/**
 * Parses the features of each input, by index, from the control file of a set cover merge. Each edge has eight
 * features.
 */
export function featuresIn(control: string): Set<number>[] {
  const runs: Set<number>[] = [];
  for (const [, index, features = ''] of control.matchAll(/^FT (\d+)([ \d]*)$/gm))
    runs[Number(index)] = new Set(features.split(' ').filter(Boolean).map(Number));
  return runs;
}
