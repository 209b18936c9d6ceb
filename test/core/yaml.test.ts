import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CaseFile } from '../../src/contract/case.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { InputError } from '../../src/lab/core/util/errors.ts';
import { parseYaml } from '../../src/lab/core/util/yaml.ts';
import { hostOf } from '../../src/lab/source/host/host.ts';
import { caseFile } from '../support/fixtures.ts';

const HOST = `version: 1
name: café
start: node src/server.js
suite:
  runner: junit
  command: |
    one
    two
source: ["src/**"]
`;
const tree = treeOf({ 'src/server.js': '', 'test/a.js': '' });
const readHost = (text: string | Buffer) => hostOf(tree, Buffer.from(text), 'bugwalk.yaml');
const readCase = (text: string | Buffer) => parseYaml(Buffer.from(text), 'case.yaml', CaseFile);
const withSource = (source: string) => HOST.replace('["src/**"]', source);

describe('a file saved on Windows', () => {
  const crlf = HOST.replaceAll('\n', '\r\n');

  it.each([
    ['CRLF', Buffer.from(crlf)],
    ['a byte order mark', Buffer.from(`\ufeff${crlf}`)],
    ['UTF-16', Buffer.from(`\ufeff${crlf}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\ufeff${crlf}`, 'utf16le').swap16()],
    ['Windows-1252', Buffer.from(crlf, 'latin1')],
  ])('is the same host with %s', (_, bytes) => {
    expect(readHost(bytes).file).toMatchObject({ name: 'café', suite: [{ command: 'one\ntwo' }] });
    expect(readHost(bytes).id).toBe(readHost(HOST).id);
  });

  it('keeps the signs that Windows-1252 has beyond Latin-1', () => {
    const bytes = Buffer.from(caseFile({ title: 'TITLE' }).replace('TITLE', '\x805 isn\x92t'), 'latin1');
    expect(readCase(bytes).title).toBe('€5 isn’t');
  });
});

describe('a value without quotes', () => {
  it('keeps its spelling where text is wanted', () => {
    const { file } = readHost(
      `${HOST}node: 20.10\nenv: { DEBUG: True, PIN: 0042, RATE: 1.50, ID: 12345678901234567890, N: 3 }`,
    );
    expect(file.node).toBe('20.10');
    expect(file.env).toEqual({
      DEBUG: 'True',
      PIN: '0042',
      RATE: '1.50',
      ID: '12345678901234567890',
      N: '3',
    });
  });

  it('is a number where one is wanted, as is one with quotes', () => {
    const text = `${HOST.replace('version: 1', 'version: 1.0')}port: "3000"\nports: '4000'\nlimits: { start_seconds: 1.50 }`;
    expect(readHost(text).file).toMatchObject({
      version: 1,
      port: 3000,
      ports: [4000],
      limits: { start_seconds: 1.5 },
    });
  });

  it.each([
    ['[1.0, 2]', '[1,2]'],
    ['null', 'null'],
    ['2.50', '2.50'],
  ])('may pin `received` to %s', (written, read) => {
    expect(readCase(caseFile().replace('"[]"', written)).detects[0]?.received).toBe(read);
  });
});

it.each([
  ['', ':1: The file is empty. Fill it in.'],
  ['just words', ':1: The file must be a set of `key: value` lines.'],
  [HOST.replace('version: 1', 'version: 2\nlater: key'), /:1: `version` is 2, .* Upgrade Bugwalk\.$/],
  [
    HOST.replace('junit', 'mocha'),
    ':5: `suite.runner` cannot be "mocha". Set it to playwright or junit or jest.',
  ],
  [HOST.replace('  runner: junit\n', ''), ':4: `suite.runner` is missing or empty. Set it to'],
  [HOST.replace('node src/server.js', 'echo a: b'), /:3: .* put quotes around text that holds a colon/],
  [`\`\`\`yaml\n${HOST}\`\`\``, ':1: This line is a Markdown fence. Remove it'],
  [HOST.replace('start: ', 'start:\u00a0'), ':3: This line has a no-break space'],
  [HOST.replace('  runner', '\u00a0\u00a0runner'), ':5: This line has a no-break space'],
  [`${HOST}start: again`, /:10: .* Remove one of the two/],
  [`${HOST}---\n${HOST}`, /:10: .* Keep one document/],
  [`${HOST}port: high`, ':10: `port` must be a number.'],
  [`${HOST}port: 70000`, ':10: `port` must be at most 65535.'],
  [`${HOST}ready: health`, ':10: `ready` must be a path such as /health.'],
  [`${HOST}env:\n  - A=1`, ':10: `env` must be a set of `key: value` lines.'],
  [`${HOST}env:\n  A: [1]`, ':11: `env.A` must be text (put quotes around it).'],
  [`${HOST}env:\n  A-B: 1`, ':11: `env.A-B` is not a valid name. Use letters, digits and underscores.'],
  [`${HOST}node: latest`, ':10: `node` is "latest", which is not a version. Write one like 22'],
  [`${HOST}dir: web`, ':10: `dir` is web, and the app has no such folder. Correct it'],
  [`${HOST}dir: ../web`, ':10: `dir` must be a folder inside the app'],
  [withSource('\n  - src\n  - *.js'), /:11: .* starts with a symbol/],
  [withSource('\n  - src\n  - !src/vendor'), /:11: .* starts with a symbol/],
  [withSource('[""]'), ':9: `source[0]` is empty. Fill it in.'],
  [withSource('[test]'), ':9: `source` matches no file of the app but tests. List'],
  [
    HOST.replace(
      /suite:[^]*two/,
      'suite:\n  - { name: a, runner: junit, command: x }\n  - { name: a, runner: junit, command: y }',
    ),
    ':6: `suite[1].name` is the name of an earlier suite. Give each its own.',
  ],
])('a malformed host file gets its line and a remedy (%#)', (text, message) => {
  expect(() => readHost(text)).toThrow(InputError);
  expect(() => readHost(text)).toThrow(message);
});

it('reads a file that was damaged anywhere, or names a line of it', () => {
  const sign = fc.constantFrom(
    ...':-[]{}"\'*&!|>#%@,?\\/.\t\n \u00a0\0'.split(''),
    '<<: ',
    '&a ',
    '*a',
    '!!set ',
    '',
  );
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(12), sign), { minLength: 1, maxLength: 4 });
  const files = fc.constantFrom([HOST, readHost] as const, [caseFile(), readCase] as const);
  fc.assert(
    fc.property(files, damage, ([sound, read], cuts) => {
      const text = cuts.reduce(
        (soFar, [at, length, put]) =>
          soFar.slice(0, at % soFar.length) + put + soFar.slice((at % soFar.length) + length),
        sound as string,
      );
      try {
        read(text);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
        const line = Number(/^\w+\.yaml:(\d+): /.exec((error as Error).message)?.[1]);
        expect(line).toBeLessThanOrEqual(text.split('\n').length);
      }
    }),
    { seed: 1, numRuns: 1000 },
  );
});

it('refuses a comma that would cut a value short', () => {
  expect(() => readHost(`${HOST}env: { GREETING: hello, world }\n`)).toThrow(
    /:10: `hello, world` has a comma/,
  );
});

it('takes no test for source, however it is named', () => {
  const { isSource } = readHost(HOST).scope;
  const names = [
    'tests.py',
    'test.py',
    'tests.js',
    'a.tests.ts',
    'appTest.js',
    '__fixtures__/a.js',
    'vite.config.ts',
    'latest.js',
  ];
  expect(names.filter((name) => isSource(`src/${name}`))).toEqual(['latest.js']);
});
