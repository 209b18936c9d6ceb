import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { HarnessReason } from '../../../contract/harness.ts';
import { shellWord } from '../../core/index.ts';
import { installEnvironment, lastLines, TIMED_OUT } from '../../engine/index.ts';
import { inheritedVariables, INPUT_SECONDS, runIn, type FuzzEngine } from './fuzzer.ts';

const BUILD_SECONDS = 1800;
const INHERITED_VARIABLES =
  /^(CARGO_(HOME|HTTP_\w+|NET_\w+|BUILD_JOBS)|RUSTUP_(HOME|TOOLCHAIN|AUTO_INSTALL)|RUSTFLAGS|CC|CXX)$/;

/**
 * Builds the target without a sanitizer, which stable Rust lacks. The resulting libFuzzer binary is then run directly.
 */
export const cargoFuzz: FuzzEngine = async (project, { name, file, home }) => {
  const cwd = join(project.copy, home);
  const env = {
    ...(await installEnvironment(project.cache)),
    CARGO_HOME: join(homedir(), '.cargo'),
    RUSTUP_HOME: join(homedir(), '.rustup'),
    ...inheritedVariables(INHERITED_VARIABLES),
  };
  const attempt = (command: string) =>
    runIn(project, dirname(cwd), command, { env, limitMs: BUILD_SECONDS * 1000 });

  const rustc = await attempt('rustc -vV');
  const triple = /^host: (\S+)/m.exec(rustc.output.toString())?.[1];
  if (!triple)
    return toolchainMissing(
      'Rust is not installed, or not the version that the project names. Get it with rustup.',
      rustc.output,
    );
  if ((await attempt('cargo fuzz --version')).code !== 0)
    return toolchainMissing('cargo-fuzz is not installed. Run `cargo install cargo-fuzz`.');

  const target = join(project.cache, 'target');
  const flags = ['--sanitizer', 'none', '--target', triple, '--fuzz-dir', cwd, '--target-dir', target];
  const built = await attempt(`cargo fuzz build ${[...flags, name].map(shellWord).join(' ')}`);
  if (built.code === TIMED_OUT)
    return {
      code: 'machine_fault',
      message: `The build did not end within ${BUILD_SECONDS} s. Try again: it goes on from there.`,
    };
  if (built.code !== 0) return whyNotBuilt(built.output.toString(), file);
  const program = join(target, triple, 'release', name);
  return {
    command: (inputs, more) => [program, ...inputs, `-timeout=${INPUT_SECONDS}`, ...more],
    env: { RUST_BACKTRACE: '1' },
    cwd,
    startMs: 10_000,
    dropsInput: dropsInput(await readFile(join(project.copy, file), 'utf8')),
  };
};

const toolchainMissing = (message: string, output: Buffer | string = ''): HarnessReason => ({
  code: 'toolchain_missing',
  message: message + lastLines(output),
});

const MISSING_TOOL =
  /linker `.*` not found|failed to run custom build command for `libfuzzer-sys|requires rustc \d|is not supported by the following package|may not be used on the \w+ release channel|only accepted on the nightly compiler|feature `edition\d+` is required|cannot find -l/;
const MACHINE_FAULT = /\(signal: \d+|No space left on device|using offline mode/;
const HARNESS_FAULT =
  /could not compile `|failed to (parse|load) manifest|could not decode the manifest|no bin target named|no matching package|failed to select a version|believes it's in a workspace|does not look like a cargo-fuzz manifest|failed to read `.*Cargo\.toml`|^error: .*\n +--> .*Cargo\.toml/m;

/**
 * Classifies a failed build. It is the harness's fault only if the compiler or Cargo reports an error in the code or
 * manifest.
 */
export function whyNotBuilt(output: string, file: string): HarnessReason {
  const errors = output
    .slice(Math.max(0, output.search(/^error/im)))
    .replace(/^Error: failed to build fuzz script.*/m, '')
    .split('\n')
    .filter((line) => line.trim());
  const shown = errors.slice(0, 15).join('\n');
  const lacking = MISSING_TOOL.exec(output)?.[0];
  if (lacking) {
    return toolchainMissing(
      `The build lacks a tool (${lacking}). It needs a linker, a C++ compiler and the Rust that the project asks for; RUSTUP_TOOLCHAIN chooses one.`,
      shown,
    );
  }
  if (!MACHINE_FAULT.test(output) && HARNESS_FAULT.test(output))
    return { code: 'does_not_compile', message: `${file} does not compile. Mend this:${lastLines(shown)}` };
  return {
    code: 'machine_fault',
    message: `Cargo failed, and not on the code. See that \`cargo fuzz build\` can fetch and build the dependencies:${lastLines(shown)}`,
  };
}

/**
 * Whether the source never uses its input. Coverage cannot show that for a typed input, which instrumented code decodes
 * even if the harness then ignores it.
 */
export function dropsInput(source: string): boolean {
  const found = /^\s*(?:\w+::)*fuzz_target!\s*[({]\s*\|\s*(?:mut\s+)?(\w+)\s*[:|]/m.exec(source);
  if (!found) return false;
  const body = source.slice(found.index + found[0].length);
  return found[1] === '_' || !new RegExp(`\\b${found[1]}\\b`).test(body);
}
