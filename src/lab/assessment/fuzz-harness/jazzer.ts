import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { dependencyPath, shellWord } from '../../core/index.ts';
import { lastLines, TIMED_OUT } from '../../engine/index.ts';
import { fuzz, inheritedVariables, INPUT_SECONDS, runIn, type FuzzEngine } from './fuzzer.ts';

const LOAD_TIMEOUT_MS = 120_000;
/**
 * The Jazzer.js settings that are passed on: those that describe the harness, and not those that say how long it runs.
 */
const INHERITED_VARIABLES = /^JAZZER_(INCLUDES|EXCLUDES|SYNC|CUSTOM_HOOKS|DISABLE_BUG_DETECTORS)$/;

const TAKES_NOTHING =
  /^\s*((module\.)?exports\.fuzz\s*=\s*(async\s*)?(function\s*\w*\s*)?|export\s+(async\s+)?function\s+fuzz\s*|export\s+const\s+fuzz\s*=\s*(async\s*)?)\(\s*\)/m;

const Packages = z.record(z.string(), z.string()).optional();
const Manifest = z.object({ dependencies: Packages, devDependencies: Packages });

/** A script counts as compiled once the project's own Jazzer.js has loaded it, instrumented it and found its `fuzz`. */
export const jazzer: FuzzEngine = async (project, { file, home }) => {
  const { copy } = project;
  const core = dependencyPath('@jazzer.js/core', join(copy, home));
  if (!core) {
    return {
      code: 'toolchain_missing',
      message:
        'Jazzer.js is not installed in the project. Run `npm install --save-dev @jazzer.js/core` there.',
    };
  }
  const env = inheritedVariables(INHERITED_VARIABLES);
  const command = (inputs: string[], flags: string[]) => [
    ...['node', join(core, 'dist', 'cli.js'), join(copy, file), ...inputs],
    ...[`--timeout=${INPUT_SECONDS * 1000}`, '--', ...flags],
  ];

  const began = performance.now();
  // libFuzzer starts, and prints its usage, only after the harness has loaded.
  const { code, output } = await fuzz(
    project,
    { command, env, cwd: copy, startMs: LOAD_TIMEOUT_MS },
    { flags: ['-help=1'] },
  );
  if (output.includes('Flags: (strictly in form')) {
    const startMs = 30_000 + 5 * (performance.now() - began);
    return {
      command,
      env,
      cwd: copy,
      startMs,
      dropsInput: TAKES_NOTHING.test(await readFile(join(copy, file), 'utf8')),
    };
  }
  if (code === TIMED_OUT) {
    return {
      code: 'machine_fault',
      message: `${file} did not load within two minutes. If the machine was not busy, mend what it waits for at its top level.`,
    };
  }

  const jazzerAlone = await runIn(project, copy, `node -e 'require(process.argv[1])' ${shellWord(core)}`, {
    limitMs: LOAD_TIMEOUT_MS,
  });
  if (jazzerAlone.code !== 0) {
    const why = /^\w*Error: .*/m.exec(jazzerAlone.output.toString())?.[0] ?? jazzerAlone.output;
    return {
      code: 'toolchain_missing',
      message: `Jazzer.js does not load on this machine. Check Node and reinstall it; on Linux, version 4 needs glibc 2.38 or later.${lastLines(why)}`,
    };
  }
  const missingPackage = /Cannot find (?:module|package) '((?:@[^/']+\/)?[^/']+)/.exec(output)?.[1];
  if (
    missingPackage &&
    !dependencyPath(missingPackage, join(copy, home)) &&
    (await isDeclared(missingPackage, copy, home))
  ) {
    return {
      code: 'toolchain_missing',
      message: `The project's package ${missingPackage} is not installed. Install its packages, as with \`npm install\`.`,
    };
  }
  return {
    code: 'does_not_compile',
    message: `${file} does not load. Mend this, and see that it exports a function \`fuzz\`:${lastLines(output.replace(/^(INFO: |\(node:|\(Use `node|Node\.js v).*/gm, ''))}`,
  };
};

async function isDeclared(name: string, copy: string, folder: string): Promise<boolean> {
  const manifest = await readFile(join(copy, folder, 'package.json'), 'utf8')
    .then((text) => Manifest.parse(JSON.parse(text)))
    .catch(() => undefined);
  if (manifest?.dependencies?.[name] ?? manifest?.devDependencies?.[name]) return true;
  return folder !== '.' && isDeclared(name, copy, dirname(folder));
}
