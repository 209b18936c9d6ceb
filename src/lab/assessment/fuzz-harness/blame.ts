import { readFile } from 'node:fs/promises';
import { relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { HarnessReason } from '../../../contract/harness.ts';
import { clipped } from '../../core/index.ts';
import type { FuzzHarness } from './find.ts';
import { INPUT_SECONDS } from './fuzzer.ts';
import type { Crash } from './libfuzzer.ts';

/** The innermost stack frame of a crash that is outside the language's runtime. */
export interface CrashLocation {
  /** `src/parse.js:12` */
  name: string;
  isHarness: boolean;
  /** The line throws, panics or asserts on purpose, as opposed to failing by accident. */
  isMeant: boolean;
}

/** A crash within this many runs needed no search: nearly any input causes it. */
export const AT_ONCE_RUNS = 20;

const DELIBERATE_FAILURE = /\bthrow\b|\bnew \w*Error\(|\b(debug_)?assert\w*[!(.]|\b(panic|unreachable)!/;

export async function crashLocation(
  { frames: [frame], message }: Crash,
  harness: FuzzHarness,
  { copy, cwd }: { copy: string; cwd: string },
): Promise<CrashLocation | undefined> {
  if (!frame) return undefined;
  const path = frame.file.startsWith('file:') ? fileURLToPath(frame.file) : resolve(cwd, frame.file);
  const file = relative(copy, path);
  const source = (await readFile(path, 'utf8').catch(() => '')).split('\n')[frame.line - 1] ?? '';
  // Other files in a harness's dedicated fuzzing folder count as part of the harness.
  const isHelper =
    /(^|\/)fuzz(ing|ers?|_targets)?$/.test(harness.home) && file.startsWith(`${harness.home}/`);
  const isAccident =
    /^(TypeError: (Cannot|.* is not)|ReferenceError|index out of bounds|called `|attempt to )/;
  return {
    name: `${file.startsWith('..') ? path : file}:${frame.line}`,
    isHarness: file === harness.file || isHelper,
    isMeant:
      message.startsWith('AssertionError') || (DELIBERATE_FAILURE.test(source) && !isAccident.test(message)),
  };
}

export interface FuzzerStop {
  crash: Crash;
  place?: CrashLocation;
  atOnce: boolean;
  /** Its input crashes a fresh process in the same way. */
  repeats: boolean;
  dropsInput?: boolean;
}

/** Says whether a crash is the harness's fault or the project's, and what to do about it. */
export function explainCrash({
  crash: { kind, message },
  place,
  atOnce,
  repeats,
  dropsInput,
}: FuzzerStop): HarnessReason {
  const description = `${clipped(message, 300)}${place ? `, at ${place.name}` : ''}`;
  const reason = (code: HarnessReason['code'], text: string) => ({ code, message: text });
  if (kind === 'hang' && dropsInput) {
    return reason(
      'ignores_input',
      'It takes no input, and never ends: Jazzer.js waits for a callback unless `fuzz` has exactly one parameter. Take the bytes, and pass them to the code under test.',
    );
  }
  if (kind === 'hang') {
    return reason(
      'hangs',
      `An input did not end within ${INPUT_SECONDS} s. Run it in a debugger: mend the loop or wait if it is the harness's, and if it is the project's, that is a bug found.`,
    );
  }
  if (kind === 'memory') {
    return reason(
      'out_of_memory',
      `It ran out of memory: ${description}. ${repeats ? 'One input is enough: bound the sizes that are taken from it, in the harness or in the project.' : 'No one input does that: free what is kept from run to run.'}`,
    );
  }
  if (kind === 'exit')
    return reason(
      'harness_crashes',
      `It stops the fuzzer: ${description}. Return instead of exiting, and await all that it starts.`,
    );
  if (place?.isHarness && (atOnce || !place.isMeant) && kind !== 'detector') {
    return reason(
      'harness_crashes',
      `The harness's own code fails: ${description}. Mend that line: it must take any bytes, even none, and return when the project refuses them.`,
    );
  }
  if (!repeats) {
    return reason(
      'crash_unexplained',
      `It crashed (${description}), but not again on the same input. Reset all state between runs, and take no value from a clock or from chance.`,
    );
  }
  if (kind === 'detector')
    return reason(
      'bug_found',
      `Jazzer.js's detectors found a bug: ${description}. Mend the project; the input is in harness-evaluation.json.`,
    );
  if (!place) {
    return reason(
      'crash_unexplained',
      `It crashed with no stack to say where: ${description}. Run the input in a debugger or with a sanitizer. If it is in the project, that is a bug found.`,
    );
  }
  const isRefusal =
    kind === 'exception' && (place.isMeant || !/^(Type|Reference|Range)Error\b/.test(message));
  if (atOnce && isRefusal) {
    return reason(
      'error_not_caught',
      `The project refuses one of the first inputs, and the harness lets that end the run: ${description}. Catch the errors that mean "bad input", and only those.`,
    );
  }
  if (atOnce) {
    return reason(
      'fails_at_once',
      `The project fails on one of the first inputs, so nothing is fuzzed: ${description}. Check that the harness calls it as it expects. If so, mend this bug first.`,
    );
  }
  if (place.isHarness || isRefusal) {
    return reason(
      'check_failed',
      `It found an input that fails a check: ${description}. If that must never happen, it is a bug: mend the project. Otherwise have the harness accept it.`,
    );
  }
  return reason(
    'bug_found',
    `It found a bug in the project: ${description}. That is no fault of the harness. Mend the project, so that fuzzing can go further; the input is in harness-evaluation.json.`,
  );
}
