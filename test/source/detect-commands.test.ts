import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { HostFile } from '../../src/contract/host.ts';
import { writeFolder } from '../../src/lab/core/tree/folder.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { packagePath } from '../../src/lab/core/util/package.ts';
import { detectHost } from '../../src/lab/source/detect/detect.ts';
import { joinSteps, shellQuoted, splitScript } from '../../src/lab/source/detect/shell.ts';

type Texts = Record<string, string>;
const SERVER = { 'server.js': 'createServer().listen(process.env.PORT)' };
const treeWith = (scripts: Texts, files: Texts = {}) =>
  treeOf({ 'package.json': JSON.stringify({ scripts }), ...SERVER, ...files });
const draftOf = (scripts: Texts, files?: Texts) => detectHost(treeWith(scripts, files), 'app').draft;
const commandsOf = (scripts: Texts, files?: Texts) =>
  HostFile.parse(draftOf(scripts, files)).suite.map((suite) => suite.command);

const JEST = '--json --outputFile="$REPORT_FILE" --forceExit';
const VITEST = 'vitest run --reporter=junit --outputFile="$REPORT_FILE"';
const MOCHA = 'mocha --reporter=xunit --reporter-option output="$REPORT_FILE" --exit';
const NODE = '--test-reporter=junit --test-reporter-destination="$REPORT_FILE"';

describe('a test script', () => {
  it.each([
    ['jest --coverage --bail 2 -i --reporters=default src', `jest ${JEST} -i src`],
    ['cross-env TZ=UTC A="b c" npx jest --watchAll=false', `TZ=UTC A="b c" jest ${JEST}`],
    [
      'node --experimental-vm-modules node_modules/jest/bin/jest.js',
      `node --experimental-vm-modules node_modules/jest/bin/jest.js ${JEST}`,
    ],
    ['dotenv -e .env.test jest', `dotenv -e .env.test -- jest ${JEST}`],
    ['react-scripts test', `react-scripts test ${JEST}`],
    ['eslint . && tsc --noEmit && vitest watch --coverage --retry 2 && echo done', VITEST],
    [
      'nyc --reporter lcov mocha -b -R dot --exit "a/**/*.js" b/*.{js,ts} | tee log',
      `${MOCHA} "a/**/*.js" b/*.{js,ts}`,
    ],
    [`mocha $(find . -name '*.spec.js') 2>&1`, `${MOCHA} $(find . -name '*.spec.js') 2>&1`],
    [
      'c8 node --import tsx --test --test-reporter spec src/*.test.ts',
      `node ${NODE} --import tsx --test src/*.test.ts`,
    ],
    ['tsx --test --watch', `tsx ${NODE} --test`],
    [
      'playwright install && playwright test --project=api --retries 2 --reporter=html',
      'playwright test --project=api',
    ],
    ['start-server-and-test start 3000 "playwright test"', 'playwright test'],
  ])('%s', (test, command) => expect(commandsOf({ test })).toEqual([command]));

  it('is followed through other scripts, and what compiles moves to the build', () => {
    const scripts = {
      pretest: 'npm run -s lint && rimraf dist && tsc && node prepare.js',
      lint: 'eslint .',
      test: 'A=1 run-s unit:*',
      'unit:api': 'yarn runner --exit',
      'unit:web': 'npm run other -- -i',
      runner: 'mocha dist/test',
      other: 'jest',
    };
    const files = { 'prepare.js': '' };
    expect(commandsOf(scripts, files)).toEqual([
      `node prepare.js && A=1 ${MOCHA} dist/test`,
      `node prepare.js && A=1 jest ${JEST} -i`,
    ]);
    expect(draftOf(scripts, files).build).toBe('rimraf dist && tsc');
  });

  it('gives a suite for each set of tests, and none for a variant', () => {
    const scripts = {
      test: 'vitest',
      'test:api': 'vitest run test/api',
      'test:db': 'vitest -c db.config.ts',
      'test:e2e': 'playwright test',
      'test:e2e:ui': 'playwright test --ui -c ui.config.ts',
    };
    expect(commandsOf(scripts, { 'test/api/a.js': '' })).toEqual([
      VITEST,
      `${VITEST} -c db.config.ts`,
      'playwright test',
    ]);
  });

  it('undoes bail and retries in a config', () => {
    expect(commandsOf({ test: 'mocha' }, { '.mocharc.yml': 'bail: true\nretries: 2' })).toEqual([
      `${MOCHA} --no-bail --retries=0`,
    ]);
  });

  it('may call itself', () => expect(draftOf({ test: 'npm test' }).suite).toBeUndefined());

  it.each([
    ['node:test', 'node --test test/*.mjs', {}],
    ['vitest', 'vitest --bail 1', {}],
    [
      'vitest',
      'vitest',
      {
        'vitest.config.mjs': `export default { test: { bail: 1, reporters: [['junit', { outputFile: 'own.xml' }]] } };`,
      },
    ],
  ])('on %s writes its report: %s', async (module, script, files) => {
    const dir = mkdtempSync(join(tmpdir(), 'détect '));
    onTestFinished(() => rmSync(dir, { recursive: true }));
    const tests = `import { it } from '${module}';
      it('fails', () => { throw new Error('no'); });
      it('passes', () => { if (process.env.WORD !== 'a b') throw new Error('no'); });`;
    const tree = treeWith({ test: `cross-env WORD='a b' ${script}` }, { 'test/a.test.mjs': tests, ...files });
    await writeFolder(dir, tree);
    symlinkSync(packagePath('node_modules'), join(dir, 'node_modules'));
    const [suite] = HostFile.parse(detectHost(tree, 'app').draft).suite;
    const PATH = [join(dir, 'node_modules/.bin'), process.env.PATH].join(delimiter);
    spawnSync('sh', ['-c', suite!.command], {
      cwd: dir,
      env: { PATH, CI: 'true', REPORT_FILE: join(dir, 'a report') },
    });
    const report = readFileSync(join(dir, 'a report'), 'utf8');
    expect([report.match(/<testcase/g)?.length, report.match(/<failure|<skipped/g)?.length]).toEqual([2, 1]);
  });
});

describe('Playwright', () => {
  const withConfig = (config: string) => draftOf({}, { 'playwright.config.ts': config });

  it('fixes the port when its config names one and starts nothing', () => {
    expect(withConfig(`use: { baseURL: 'http://localhost:4100' }`).port).toBe(4100);
  });

  it("gets the app's address in the variable that it reads", () => {
    const draft = withConfig(`use: { baseURL: process.env.APP_URL ?? 'http://localhost:4100' }`);
    expect([draft.port, draft.suite]).toEqual([
      undefined,
      { runner: 'playwright', command: 'APP_URL="$BASE_URL" playwright test' },
    ]);
  });

  it('keeps its own servers on their ports', () => {
    expect(withConfig(`webServer: { command: 'node server.js', port: 4100 }`)).toMatchObject({
      ports: [4100],
      suite: { command: 'unset PORT && playwright test' },
    });
  });
});

describe('start', () => {
  it.each([
    [{ start: 'PORT=3000 NODE_ENV=production node server.js' }, 'NODE_ENV=production node server.js'],
    [{ dev: 'node --watch --env-file=.env server.js' }, 'node --env-file=.env server.js'],
    [{ start: 'nodemon -w src -e js,json -r dotenv/config server.js' }, 'node -r dotenv/config server.js'],
    [{ dev: 'nodemon --exec "tsx server.js"' }, 'tsx server.js'],
    [{ dev: 'tsx watch --ignore data server.js' }, 'tsx server.js'],
    [{ dev: 'ts-node-dev --respawn --transpile-only server.js' }, 'ts-node --transpile-only server.js'],
    [{ serve: 'node server.js --port 8080' }, 'node server.js --port "$PORT"'],
    [{ start: 'next start -p 3001' }, 'next start --hostname 127.0.0.1 --port "$PORT"'],
    [
      { dev: 'vite', preview: 'vite preview --host --open' },
      'vite preview --host 127.0.0.1 --port "$PORT" --strictPort',
    ],
    [{ start: 'if true; then node server.js; fi' }, 'npm run start'],
    [{}, 'node server.js'],
  ])('for %j', (scripts, start) => expect(draftOf(scripts).start).toBe(start));

  it('comes from a Procfile', () =>
    expect(draftOf({}, { Procfile: 'web: node web.js\n' }).start).toBe('node web.js'));

  it('finds how the code takes its port', () => {
    expect(draftOf({}, { 'server.js': 'app.listen(8123)' }).port).toBe(8123);
    expect(
      draftOf({}, { 'server.js': 'const { PORT = 8123 } = process.env; app.listen(PORT)' }).port,
    ).toBeUndefined();
    expect(
      draftOf({}, { 'server.js': 'db(process.env.DB_PORT); app.listen(process.env.APP_PORT)' }).start,
    ).toBe('APP_PORT="$PORT" node server.js');
  });

  it('works on a copy of a data file', () => {
    expect(draftOf({ start: 'node server.js db.json' }, { 'db.json': '{}' }).start).toBe(
      'cp db.json "$DATA_DIR"/db.json && node server.js "$DATA_DIR"/db.json',
    );
  });
});

describe('build', () => {
  it.each([
    [{ start: 'node server.js', build: 'tsc' }, undefined],
    [{ start: 'node dist/main.js', build: 'tsc' }, 'npm run build'],
    [{ start: 'next start', build: 'next build' }, 'npm run build'],
    [{ start: 'node server.js', prepare: 'husky', postinstall: 'patch-package && tsc -p web' }, 'tsc -p web'],
    [{ start: 'node dist/main.js', postinstall: 'npm run build', build: 'tsc' }, 'npm run build'],
    [{ dev: 'concurrently -k "tsc -w" "nodemon dist/main.js"' }, 'tsc'],
  ])('for %j', (scripts, build) => expect(draftOf(scripts).build).toBe(build));
});

describe('the shell', () => {
  const output = (command: string) => execFileSync('sh', ['-c', command], { env: { V: 'x  y' } }).toString();

  it('splits a list of commands, and nothing more complex', () => {
    expect(splitScript('A=1 a "x;y" 2>&1 | b || c && d & # note\ne \\\n f', '.')).toMatchObject([
      { env: ['A=1'], words: ['a', '"x;y"', '2>&1'], tail: ['|', 'b', '||', 'c'], background: false },
      { words: ['d'], background: true },
      { words: ['e', 'f'] },
    ]);
    for (const script of ['(a)', 'a || { b; }', 'if a; then b; fi', 'a "b', 'a <<E\nb\nE'])
      expect(splitScript(script, '.'), script).toBeUndefined();
  });

  it('sees the same words after a script is split and joined', () => {
    const word = fc.oneof(
      fc.string({ maxLength: 8 }).map(shellQuoted),
      fc.constantFrom(
        '$V',
        '"$V"',
        '${V}z',
        "'$V'",
        'a\\ b',
        'a#b',
        '/et*',
        '"/et*"',
        '$(echo a b)',
        '`echo "a;b"`',
        'é',
      ),
    );
    const line = fc.array(word, { maxLength: 5 }).map((words) => ['printf', "'[%s]'", ...words].join(' '));
    const script = fc.tuple(line, fc.constantFrom('&&', ' ; '), line).map((parts) => parts.join(''));
    fc.assert(
      fc.property(script, (text) => {
        const steps = splitScript(text, '.') ?? [];
        expect(steps).toHaveLength(2);
        expect(output(joinSteps(steps, '.'))).toBe(output(text));
      }),
      { seed: 1, numRuns: 100 },
    );
  });
});
