// fix-catalog.test.ts takes each path on a case of the catalog.
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { tempDir } from '../support/cli.ts';
import { edited, HALF, outcomes, qualifiedTiny, RIGHT, withModels } from '../support/evaluating.ts';
import { hostFile, search, suiteFile } from '../support/fixtures.ts';
import { ALL_STAGES, analysis, handIn, reached, report, stagesFor } from '../support/pipeline.ts';
import { noEngine } from '../support/sandbox.ts';
import { bash, write } from '../support/scripts.ts';

const FILE = 'src/search.js';
const TEST = "test('finds APPLE', async () => assert.deepEqual(await find('APPLE'), ['apple']));";
const stagesTo = (wanted, suite = suiteFile(TEST)) =>
  stagesFor({
    file: FILE,
    fixed: { [`app/${FILE}`]: search(wanted) },
    tested: { 'app/test/items.test.js': suite },
    title: 'finds APPLE',
  });

describe.skipIf(noEngine())('the fix pipeline', () => {
  let lab, kase;
  beforeAll(async () => {
    ({ lab, kase } = await qualifiedTiny({
      host: { 'bugwalk.yaml': hostFile({ lint: '! grep -n debugger src/*.js' }) },
    }));
  });
  const fix = (run, ...flags) =>
    run('fix', kase, '--model', 'model', '--budget', '1', '--out', join(tempDir(), 'fix'), ...flags);

  test("as a solver, gives each stage its model, undoes a reader's edit, and never sees the checks", async () => {
    const answers = [];
    const mocked = `import * as app from '../src/search.js';\n${suiteFile("test('x', (t) => t.mock.method(app, 'matchingItems', () => []));")}`;
    const { run, provider } = await withModels(lab, {
      model: {
        ...stagesTo(RIGHT),
        *analyst() {
          answers.push(yield edited("'meddled'"), yield bash('grep -c meddled src/search.js'));
          yield report(analysis(FILE));
        },
        *'test-writer'() {
          yield write({ 'app/test/items.test.js': mocked });
          yield handIn();
        },
        'test-rewriter': stagesTo(RIGHT)['test-writer'],
      },
      judge: stagesTo(RIGHT),
    });
    const result = await run(
      'evaluate',
      kase,
      '--model',
      'pipeline:model',
      '--stage',
      'review=judge',
      '--budget',
      '1',
    );
    expect(outcomes(result)).toEqual(['pipeline:model resolved submitted']);
    expect(result.json.results[0].message).toBe('approved: The review approves, and confidence is high.');
    expect(answers).toEqual([expect.stringContaining('taken back'), '0\n[exit 1]']);
    expect(provider.requests.filter(({ model }) => model === 'judge')).toEqual(provider.sentTo('reviewer'));
    expect(provider.sentTo('test-rewriter')[0].messages[1].content).toContain(
      "t.mock.method(app, 'matchingItems'",
    );
    expect(JSON.stringify(provider.requests)).not.toMatch(/finds capitals|matches in any case|case's checks/);
  });

  test("alone, asks for a manual test of a fix that the case's checks refuse or that a test was bent to, whatever the review says", async () => {
    const bent = suiteFile(TEST).replace("find('app'), ['apple']", "find('app'), []");
    const model = stagesTo(`query === 'app' ? 'none' : ${HALF}`, bent);
    const result = await fix((await withModels(lab, { model })).run);
    expect(reached(result)).toEqual([ALL_STAGES]);
    expect([result.code, result.json.outcome]).toEqual([1, 'manual_test']);
    expect(result.json.passes[0].validate).toMatchObject({
      confidence: 'low',
      because: ['P1 failed: The whole suite passes', "P1 failed: The case's checks pass"],
    });
  });

  test("ends after three fixes that the host's lint refuses", async () => {
    function* fixer() {
      yield write({ [`app/${FILE}`]: search(RIGHT, 'debugger;\n') });
      for (;;) yield handIn();
    }
    const result = await fix((await withModels(lab, { model: { ...stagesTo(RIGHT), fixer } })).run);
    expect(reached(result)).toEqual(['analyse fix']);
    expect([result.code, result.json.outcome]).toEqual([1, 'out_of_tries']);
    expect(result.json.passes[0].fix.tries).toEqual(Array(3).fill([expect.stringContaining('1:debugger;')]));
  });
});
