import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { basename, dirname, join, normalize, relative, resolve } from 'node:path';
import { parse } from 'smol-toml';
import { z } from 'zod';
import type { ScoredHarness } from '../../../contract/harness.ts';
import {
  ALWAYS_SKIPPED_NAMES,
  compareText,
  InputError,
  LIMITS,
  readLimited,
  someOf,
} from '../../core/index.ts';

/** Paths are relative to the project. */
export interface FuzzHarness extends Pick<ScoredHarness, 'name' | 'file' | 'engine'> {
  /** For cargo-fuzz, the folder of its Cargo.toml. Otherwise, the folder of the harness file. */
  home: string;
}

/** Whether a folder holds installed packages, version history or Cargo's output, which are not part of a project. */
export const isLeftOut = (path: string): boolean =>
  ALWAYS_SKIPPED_NAMES.has(basename(path)) ||
  ['CACHEDIR.TAG', 'pyvenv.cfg'].some((tag) => existsSync(join(path, tag)));

const SCRIPT = /\.[cm]?js$/;
const MAX_SCRIPT_BYTES = 2 ** 20;
/** Matched as text, so that a harness that does not parse is found too. */
const EXPORTS_FUZZ =
  /\bexports\.fuzz\s*=|^\s*export\s+(async\s+)?(function|const|let|var)\s+fuzz\b|(\bmodule\.exports\s*=|^\s*export)\s*\{([^}]{0,500}[\s,])?fuzz\s*[,:(}]/m;
const JEST_FUZZ = /^\s*(it|test)\.fuzz\(/m;

const Manifest = z.object({ bin: z.array(z.object({ name: z.string(), path: z.string().optional() })) });

/** Finds the project's harnesses, or only those named in `targets`. */
export async function findHarnesses(
  project: string,
  targets: string[] = [],
): Promise<{ harnesses: FuzzHarness[]; warnings: string[] }> {
  const files = (await filesIn(project)).sort(compareText);
  const all: FuzzHarness[] = [];
  const warnings: string[] = [];
  const unbuilt: string[] = [];
  for (const file of files) {
    if (basename(file) === 'Cargo.toml') all.push(...(await cargoTargets(project, dirname(file), files)));
    if (!/\.[cm]?[jt]s$/.test(file) || /\.d\.[cm]?ts$/.test(file)) continue;
    const text = String(await readLimited(join(project, file), MAX_SCRIPT_BYTES).catch(() => ''));
    if (JEST_FUZZ.test(text))
      warnings.push(`${file} is a Jest fuzz test, which is not scored. Export its function as \`fuzz\`.`);
    else if (!EXPORTS_FUZZ.test(text)) continue;
    else if (SCRIPT.test(file)) all.push(scriptHarness(file));
    else unbuilt.push(file);
  }
  for (const file of unbuilt.filter((each) => !all.some(({ name }) => name === scriptHarness(each).name)))
    warnings.push(`${file} is TypeScript. Build it, so that its JavaScript can be scored.`);

  const named = (target: string): FuzzHarness[] => {
    const file = relative(project, resolve(project, target));
    const found = all.filter((harness) => harness.name === target || harness.file === file);
    if (found.length) return found;
    if (SCRIPT.test(file) && files.includes(file)) return [scriptHarness(file)];
    const known = all.length
      ? ` It has ${someOf(
          all.map(({ name }) => name),
          20,
        )}.`
      : '';
    throw new InputError(`${project} has no harness ${target}.${known}`);
  };
  if (targets.length) {
    const chosen = new Map(targets.flatMap(named).map((harness) => [harness.file, harness]));
    return { harnesses: [...chosen.values()], warnings: [] };
  }
  if (all.length) return { harnesses: all, warnings };
  throw new InputError(
    [
      `${project} has no fuzz harness. Write a JavaScript file that exports \`fuzz\`, or run \`cargo fuzz init\`.`,
      ...warnings,
    ].join(' '),
  );
}

const scriptHarness = (file: string): FuzzHarness => ({
  name: basename(file).replace(/(\.fuzz)?\.\w+$/, ''),
  file,
  engine: 'jazzer.js',
  home: dirname(file),
});

/** A fuzz target that the manifest does not list is included too, so that its author is told why it does not build. */
async function cargoTargets(project: string, home: string, files: string[]): Promise<FuzzHarness[]> {
  const folder = join(home, 'fuzz_targets');
  const sources = files.filter((file) => file.startsWith(`${folder}/`) && file.endsWith('.rs'));
  if (!sources.length) return [];
  const listed = await readFile(join(project, home, 'Cargo.toml'), 'utf8')
    .then((text) => Manifest.parse(parse(text)).bin)
    .catch(() => []);
  const harnesses: FuzzHarness[] = [];
  for (const file of sources) {
    const bin = listed.find(({ path }) => path && normalize(join(home, path)) === file);
    if (bin || (await readFile(join(project, file), 'utf8')).includes('fuzz_target!'))
      harnesses.push({ name: bin?.name ?? basename(file, '.rs'), file, engine: 'cargo-fuzz', home });
  }
  return harnesses;
}

async function filesIn(project: string, folder = '', files: string[] = []): Promise<string[]> {
  for (const entry of await readdir(join(project, folder), { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory() && !isLeftOut(join(project, path))) await filesIn(project, path, files);
    if (entry.isFile() && files.push(path) > LIMITS.files)
      throw new InputError(`${project} holds over ${LIMITS.files} files. Give the folder of one package.`);
  }
  return files;
}
