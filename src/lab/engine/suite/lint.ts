import { stripVTControlCharacters } from 'node:util';
import { posix } from 'node:path';
import { dependenciesOf, packageAt, readProject, scriptOf, type Host } from '../../source/index.ts';
import { limitMs } from '../copy/bench.ts';
import { commandOptions } from '../copy/commands.ts';
import type { Copy } from '../copy/copy.ts';
import type { LintRun } from '../executor/protocol.ts';
import { runCommand, TIMED_OUT } from '../sandbox/run.ts';

const TYPE_SCRIPTS = ['typecheck', 'type-check', 'check-types', 'check:types', 'test:types'];

/** The host file's `lint`, or else what package.json has. */
export function lintCommands({ file, tree }: Host): string[] {
  if (file.lint) return file.lint;
  const dir = file.dir ?? '.';
  const pkg = packageAt(readProject(tree), posix.normalize(dir));
  const has = (name: string) => !!scriptOf(pkg, name);
  const scripts = [['lint'].find(has), TYPE_SCRIPTS.find(has)].flatMap((name) =>
    name ? `npm run --silent ${name}` : [],
  );
  const hasTsc =
    pkg && dependenciesOf(pkg).includes('typescript') && tree.has(posix.join(dir, 'tsconfig.json'));
  return hasTsc && !TYPE_SCRIPTS.some(has) ? [...scripts, 'tsc --noEmit --pretty false'] : scripts;
}

export async function runLint(copy: Copy): Promise<LintRun[]> {
  const { bench } = copy;
  const runs: LintRun[] = [];
  for (const command of lintCommands(bench.host)) {
    // A linter may rewrite files as it goes.
    await copy.reset();
    const { code, output } = await runCommand(copy.sandbox, command, {
      ...commandOptions(bench, copy.env),
      limitMs: limitMs(bench, 'build'),
      signal: bench.job.signal,
    });
    const lines = stripVTControlCharacters(output.toString())
      .split('\n')
      .filter((line) => line.trim());
    runs.push({ command, passed: code === TIMED_OUT ? undefined : code === 0, lines });
  }
  return runs;
}

const errorTotal = (lines: string[]) => Number(/^Found (\d+) error/m.exec(lines.join('\n'))?.[1] ?? 0);

/** Returns the lint runs that fail with lines which clean code does not get. Numbers and layout change with any edit, and are ignored. */
export function newLintErrors(clean: LintRun[], changed: LintRun[]): LintRun[] {
  const plain = (line: string) => line.replace(/[\d.]*\d|\s+/g, '');
  return changed.flatMap(({ command, passed, lines }) => {
    const before = clean.find((each) => each.command === command);
    if (passed !== false || before?.passed === undefined) return [];
    const known = before.lines.map(plain);
    const added = lines.filter((line) => {
      const at = known.indexOf(plain(line));
      return at < 0 || !known.splice(at, 1);
    });
    // Biome prints some twenty of its findings, and not the same ones each time. Its total is reliable.
    if (!before.passed && lines.some((line) => /^\s*Diagnostics not shown/.test(line)))
      return errorTotal(lines) > errorTotal(before.lines) ? [{ command, passed, lines: added }] : [];
    // Where clean code fails too, a quoted source line that has changed is no error in itself.
    const isNew =
      before.passed ||
      added.some(
        (line) =>
          /\berror\b|^\S+:\d+:\d+:? |^\s*[×✖] \D/i.test(line) &&
          !/(?<![:\d])\d+ (errors?|problems?)\b/.test(line),
      );
    return isNew ? [{ command, passed, lines: added }] : [];
  });
}
