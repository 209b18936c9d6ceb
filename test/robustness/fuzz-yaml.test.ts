// Case files, host files, and the globs that come with an app.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { parse, stringify } from 'yaml';
import { CaseFile } from '../../src/contract/case.ts';
import { HostFile } from '../../src/contract/host.ts';
import { readFolder } from '../../src/lab/core/tree/folder.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { packagePath } from '../../src/lab/core/util/package.ts';
import { caseOf } from '../../src/lab/source/case/case.ts';
import { hostOf } from '../../src/lab/source/host/host.ts';
import { tempDir } from '../support/cli.ts';
import { caseFile, hostFile, writeFiles } from '../support/fixtures.ts';
import { dataChanges, encodings, mutated } from './fuzz/mutate.ts';
import { attempt, fuzz, hurry, nasty, READ, times } from './fuzz/run.ts';

const LONG_NAME = 'a'.repeat(60);
const app = treeOf({ 'src/a.js': '', 'web/b.js': '', [`src/${LONG_NAME}`]: '' });
const readHost = (bytes: Buffer | string) => hostOf(app, Buffer.from(bytes), 'the.yaml').file;
const readCase = (bytes: Buffer | string) => caseOf(treeOf({ 'case.yaml': bytes }), '.').file;

const FULL_HOST = hostFile({
  ...{ dir: 'web', node: '>=20', services: ['postgres'], ports: [3000], env: { A: 'b', N: 1 } },
  ...{ tests: ['**/*.check.js'], limits: { start_seconds: 5 }, build_cache: ['.next/cache'] },
});
const WORDS = [
  ...[
    '[',
    ']',
    '{',
    '}',
    ', ',
    ': ',
    '- ',
    '? ',
    '#',
    '|\n',
    '>-\n',
    '---\n',
    '...\n',
    '&a ',
    '*a',
    '<<: *a\n',
    '~',
  ],
  ...[
    '!',
    '!!binary ',
    '!!set ',
    '!!omap ',
    '!!int ',
    '%YAML 1.1\n---\n',
    '"\\0"',
    '"\\ud800"',
    '.nan',
    '__proto__',
  ],
  ...['*', '**/', '(', ')', '+(', '!(', '{a,', '..', '2001-01-01', 'received: '],
];
const readers = [
  { name: 'host files', read: readHost, schema: HostFile, samples: [FULL_HOST, hostFile()] },
  {
    name: 'case files',
    read: readCase,
    schema: CaseFile,
    samples: [
      caseFile({ kind: 'a' }),
      readFileSync(packagePath('cases', 'stale-reply', 'case.yaml'), 'utf8'),
    ],
  },
];

for (const { name, read, schema, samples } of readers) {
  /** A refusal names a line. What is read can be written and read again, and stays the same. */
  async function check(bytes: Buffer) {
    const result = await attempt(() => read(bytes));
    if ('refusal' in result) expect(result.refusal).toMatch(/^(the|case)\.yaml:\d+: \S/);
    else expect(read(JSON.stringify(result.value))).toEqual(result.value);
    return result;
  }
  const outcomes = ['read', 'refused'];

  fuzz(`${name}, damaged`, { inputs: mutated(samples, WORDS), runs: 120, outcomes }, async (bytes) =>
    'value' in (await check(bytes)) ? 'read' : 'refused',
  );

  const changed = fc
    .tuple(fc.constantFrom(...samples), dataChanges)
    .map(([text, change]) => change(parse(text)));
  fuzz(
    `${name}, with other data`,
    { inputs: fc.tuple(changed, encodings), runs: 80, outcomes },
    async ([data, save]) => {
      const result = await check(save(stringify(data)));
      if ('refusal' in result) return 'refused';
      // A blank value counts as left out, which the schema alone does not know.
      const direct = schema.safeParse(JSON.parse(JSON.stringify(data)));
      if (direct.success) expect(result.value).toEqual(direct.data);
      return 'read';
    },
  );
}

const host = (more: string) => () => readHost(hostFile() + more);
const received = (value: string) => () => readCase(caseFile().replace('"[]"', () => value));
const doubling = (first: string, next: (alias: string) => string) =>
  `a0: &a0 ${first}\n${times(40, (n) => `a${n + 1}: &a${n + 1} ${next(`*a${n}`)}\n`)}`;
const globbed = (key: string, glob: string) => () => readHost(hostFile({ [key]: ['src', glob].reverse() }));
const STARS = `${'*a'.repeat(15)}*b`;
const slowly = (read: () => unknown) => () => (hurry('globSeconds'), read());

nasty('YAML', [
  ['nested lists', /:\d+: This is nested over 100/, host(`lint: ${'['.repeat(100_000)}`)],
  ['nested blocks', /:\d+: This is nested over 100/, host(`lint:\n${'- '.repeat(3000)}a\nport: 1\n`)],
  ['a value nested 50 deep', READ, received('['.repeat(50) + ']'.repeat(50))],
  ['an alias inside its anchor', /Aliases make this too large/, received('&a [*a]')],
  ['a billion laughs', /Excessive alias count/, host(doubling('[x]', (alias) => `[${alias}, ${alias}]`))],
  [
    'laughs of nothing',
    /Aliases make this too large/,
    host(doubling('[]', (alias) => `[${alias}, ${alias}]`)),
  ],
  ['a thousand faults', /^(.*must be a number\.\n?){20}$/, host(`ports: [${'a, '.repeat(1000)}]`)],
  ['a long wrong value', /cannot be "x+…$/, host(`services: ${'x'.repeat(50_000)}`)],
  ['a NUL in a command', /`build` holds a NUL/, host('build: "a\\0b"')],
  [
    'a glob of nested braces',
    /glob of over 2000/,
    globbed('source', '{a,'.repeat(10_000) + '}'.repeat(10_000)),
  ],
  ['the same within the limit', READ, globbed('source', '{a,'.repeat(499) + '}'.repeat(499))],
  ['a glob of many stars', /take too long to match/, slowly(globbed('source', `src/${STARS}`))],
  ['a glob that is a pattern', /take too long to match/, slowly(globbed('tests', 'src/(a+)+b'))],
]);

// Each of these takes the whole limit of time.
nasty(
  'YAML',
  [
    [
      'merges of nothing',
      /too long to read|Excessive/,
      host(doubling('{}', (alias) => `{<<: [${alias}, ${alias}]}`)),
    ],
    ['1 MiB of keys', /too long to read/, host(`env:\n${times(90_000, (n) => ` a${n}: b\n`)}`)],
  ],
  { tags: 'long' },
);

nasty('a folder', [
  [
    'a .gitignore of many stars',
    /take too long to match|^read$/,
    slowly(() => readFolder(writeFiles(tempDir(), { '.gitignore': STARS, [LONG_NAME]: '' }))),
  ],
  [
    'a .gitignore that is a pipe',
    READ,
    () => {
      const dir = tempDir();
      execFileSync('mkfifo', [join(dir, '.gitignore')]);
      return readFolder(dir);
    },
  ],
]);
