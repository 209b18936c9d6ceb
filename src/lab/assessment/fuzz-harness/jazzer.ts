import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { dependencyPath, shellWord } from '../../core/index.ts';
import { lastLines, TIMED_OUT } from '../../engine/index.ts';
import { fuzz, inherited, INPUT_SECONDS, runIn, type FuzzEngine } from './fuzzer.ts';

const LOAD_MS = 120_000;
/** Jazzer.js's own settings, as far as they say what a harness is and not how long it runs. */
const SETTINGS = /^JAZZER_(INCLUDES|EXCLUDES|SYNC|CUSTOM_HOOKS|DISABLE_BUG_DETECTORS)$/;

const TAKES_NOTHING =
  /^\s*((module\.)?exports\.fuzz\s*=\s*(async\s*)?(function\s*\w*\s*)?|export\s+(async\s+)?function\s+fuzz\s*|export\s+const\s+fuzz\s*=\s*(async\s*)?)\(\s*\)/m;

const Packages = z.record(z.string(), z.string()).optional();
const Manifest = z.object({ dependencies: Packages, devDependencies: Packages });

/** A script has compiled when the project's own Jazzer.js has loaded it, instrumented it and found its `fuzz`. */
export const jazzer: FuzzEngine = async (site, { file, home }) => {
  const { copy } = site;
  const core = dependencyPath('@jazzer.js/core', join(copy, home));
  if (!core) {
    return {
      code: 'toolchain_missing',
      message:
        'Jazzer.js is not installed in the project. Run `npm install --save-dev @jazzer.js/core` there.',
    };
  }
  const env = inherited(SETTINGS);
  const command = (inputs: string[], flags: string[]) => [
    ...['node', join(core, 'dist', 'cli.js'), join(copy, file), ...inputs],
    ...[`--timeout=${INPUT_SECONDS * 1000}`, '--', ...flags],
  ];

  const began = performance.now();
  // libFuzzer is reached, and prints its usage, only once the harness has loaded.
  const { code, output } = await fuzz(
    site,
    { command, env, cwd: copy, startMs: LOAD_MS },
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

  const alone = await runIn(site, copy, `node -e 'require(process.argv[1])' ${shellWord(core)}`, {
    limitMs: LOAD_MS,
  });
  if (alone.code !== 0) {
    const why = /^\w*Error: .*/m.exec(alone.output.toString())?.[0] ?? alone.output;
    return {
      code: 'toolchain_missing',
      message: `Jazzer.js does not load on this machine. Check Node and reinstall it; on Linux, version 4 needs glibc 2.38 or later.${lastLines(why)}`,
    };
  }
  const lacking = /Cannot find (?:module|package) '((?:@[^/']+\/)?[^/']+)/.exec(output)?.[1];
  if (lacking && !dependencyPath(lacking, join(copy, home)) && (await isDeclared(lacking, copy, home))) {
    return {
      code: 'toolchain_missing',
      message: `The project's package ${lacking} is not installed. Install its packages, as with \`npm install\`.`,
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
