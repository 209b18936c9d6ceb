// Runs a reader on generated inputs. FUZZ_SCALE multiplies their number, and also gives a new seed, larger inputs
// and the product's own time limits.
import { randomInt } from 'node:crypto';
import { Worker } from 'node:worker_threads';
import fc from 'fast-check';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '../../../src/lab/core/tree/limits.ts';
import { InputError } from '../../../src/lab/core/util/errors.ts';

export const IS_SCALED = !!process.env.FUZZ_SCALE;
const SCALE = Number(process.env.FUZZ_SCALE || 1);
const SEED = Number(process.env.FUZZ_SEED || (IS_SCALED ? randomInt(2 ** 31) : 1));
const HANG_MS = 240_000;

// A loop that never yields also stops Vitest's own timeout, so another thread keeps the watch.
const watch = new Worker(
  `let timer;
  require('node:worker_threads').parentPort.on('message', (input) => {
    clearTimeout(timer);
    if (input) timer = setTimeout(() => {
      require('node:fs').writeSync(2, 'This hangs: ' + input + '\\n');
      process.kill(process.pid, 'SIGKILL');
    }, ${HANG_MS});
  });`,
  { eval: true },
);
afterAll(() => watch.terminate());

async function timed<T>(what: string, work: () => T | Promise<T>): Promise<[T, number]> {
  watch.postMessage(what);
  const start = performance.now();
  try {
    return [await work(), Math.round(performance.now() - start)];
  } finally {
    watch.postMessage('');
  }
}

const report = (line: string) => IS_SCALED && process.stdout.write(`${line}\n`);
const brief = (input: unknown) =>
  input instanceof Buffer ? JSON.stringify(String(input)) : fc.stringify(input);

/** `check` returns a word for what came of an input. Each of `outcomes` must come up, or little was tried. */
export function fuzz<T>(
  name: string,
  { inputs, runs, outcomes }: { inputs: fc.Arbitrary<T>; runs: number; outcomes: string[] },
  check: (input: T) => string | Promise<string>,
) {
  test(name, { timeout: 0 }, async () => {
    const counts: Record<string, number> = {};
    let [tried, slowest] = [0, { ms: -1, input: undefined as unknown, number: 0 }];
    const property = fc.asyncProperty(inputs, async (input) => {
      const [outcome, ms] = await timed(`${name}, seed ${SEED}, input ${++tried}`, () => check(input));
      counts[outcome] = (counts[outcome] ?? 0) + 1;
      if (ms > slowest.ms) slowest = { ms, input, number: tried };
    });
    await fc.assert(property, {
      seed: SEED,
      numRuns: Math.ceil(runs * SCALE),
      unbiased: true,
      endOnFailure: true,
    });
    expect(Object.keys(counts)).toEqual(expect.arrayContaining(outcomes));
    report(`${name}: seed ${SEED}, ${tried} inputs ${JSON.stringify(counts)}`);
    report(`  slowest, ${slowest.ms} ms: input ${slowest.number}, ${brief(slowest.input).slice(0, 200)}`);
  });
}

/** Inputs that were made to hurt. Each gives `read` or a refusal, which must match. */
export function nasty(
  reader: string,
  shapes: [name: string, outcome: RegExp, read: () => unknown][],
  options: { tags?: 'long' } = {},
) {
  test.each(shapes)(`${reader}: %s`, options, async (name, outcome, read) => {
    const [result, ms] = await timed(`${reader}: ${name}`, () => attempt(read));
    expect('refusal' in result ? result.refusal : 'read').toMatch(outcome);
    report(`${reader}: ${name}: ${ms} ms`);
  });
}

export const READ = /^read$/;

/** Any error but a clear refusal fails the test. */
export async function attempt<T>(read: () => T | Promise<T>): Promise<{ value: T } | { refusal: string }> {
  try {
    return { value: await read() };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    expectClear(error.message);
    return { refusal: error.message };
  }
}

export function expectClear(message: string) {
  expect(message.length).toBeLessThan(25_000);
  expect(message).not.toMatch(/call stack|Cannot read prop|is not a function|is not iterable|out of range/);
}

/** Shortens a time limit for this test only, unless FUZZ_SCALE is set. */
export function hurry(limit: keyof typeof LIMITS & `${string}Seconds`) {
  if (IS_SCALED) return;
  const usual = LIMITS[limit];
  LIMITS[limit] = 0.2;
  onTestFinished(() => void (LIMITS[limit] = usual));
}

export const times = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join('');
