import { randomBytes, randomInt } from 'node:crypto';
import { mkdtemp, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { TIMED_OUT } from '../../engine/index.ts';
import { fuzz, type CompiledHarness, type FuzzProject } from './fuzzer.ts';
import { REPEATS, type InputFeatures } from './input-use.ts';
import { crashIn, featuresIn } from './libfuzzer.ts';

const REPLAY_SECONDS = 300;
/** After a crash, the crashing input is removed and the replay starts again. */
const MAX_ATTEMPTS = 4;
/** The lengths of random inputs, for a trial that kept none. */
const FALLBACK_LENGTHS = [1, 2, 4, 8, 16, 64, 256, 1024];

function shuffled<T>(items: T[]): T[] {
  return items
    .map((item) => ({ item, key: randomInt(2 ** 47) }))
    .sort((a, b) => a.key - b.key)
    .map(({ item }) => item);
}

/** Returns about `count` distinct inputs: up to half from the corpus, and the rest random bytes of the same lengths. */
export async function inputsFrom(corpus: string[], count: number): Promise<Buffer[]> {
  const files: string[] = [];
  for (const folder of corpus)
    for (const entry of await readdir(folder, { withFileTypes: true }))
      if (entry.isFile()) files.push(join(folder, entry.name));
  const chosen = await Promise.all(
    shuffled(files)
      .slice(0, count / 2)
      .map((file) => readFile(file)),
  );
  const kept = chosen.filter((bytes) => bytes.length);
  const samples = kept.length
    ? kept
    : FALLBACK_LENGTHS.slice(0, count / 2).map((length) => randomBytes(length));
  const sameLength = Array.from({ length: count - samples.length }, (_, at) =>
    randomBytes(samples[at % samples.length]?.length ?? 1),
  );
  return [...new Map([...samples, ...sameLength].map((bytes) => [bytes.toString('hex'), bytes])).values()];
}

/**
 * Runs each input many times in one process, in shuffled order. It uses the inner step of libFuzzer's set cover merge,
 * which records the features of every run. Returns undefined if no attempt completes.
 */
export async function replayInputs(
  project: FuzzProject,
  fuzzer: CompiledHarness,
  inputs: Buffer[],
  flags: string[] = [],
): Promise<{ inputs: InputFeatures[]; runsPerSecond?: number } | undefined> {
  const folder = await mkdtemp(join(project.sandbox.root, 'replay-'));
  const control = join(folder, 'control');
  let files = inputs.map((bytes, at) => ({ bytes, path: join(folder, String(at).padStart(4, '0')) }));
  for (const { path, bytes } of files) await writeFile(path, bytes);

  for (let attempt = 0; attempt < MAX_ATTEMPTS && files.length; attempt++) {
    const order = shuffled(files.flatMap(({ path }) => Array<string>(REPEATS).fill(path)));
    await writeFile(control, [order.length, 0, ...order, ''].join('\n'));
    const { code, output, runsPerSecond } = await fuzz(project, fuzzer, {
      flags: ['-merge_inner=2', `-merge_control_file=${control}`, ...flags],
      seconds: REPLAY_SECONDS,
    });
    if (code === TIMED_OUT) return undefined;
    const features = featuresIn(await readFile(control, 'latin1'));
    if (code === 0 && features.length === order.length) {
      const runsOf = (path: string) => features.filter((_, at) => order[at] === path);
      return {
        inputs: files.map(({ bytes, path }) => ({ length: bytes.length, runs: runsOf(path) })),
        runsPerSecond,
      };
    }
    const { artifact } = crashIn(output);
    const crashing = artifact ? await readFile(artifact) : undefined;
    files = files.filter(({ bytes }) => !crashing?.equals(bytes));
  }
  return undefined;
}
