// Each path of the fix pipeline, on a case of the catalog.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { packagePath } from '../../src/lab/core/util/package.ts';
import { tempDir, workspace } from '../support/cli.ts';
import { withModels } from '../support/evaluating.ts';
import { ALL_STAGES, analysis, handIn, reached, report, stagesFor } from '../support/pipeline.ts';
import { noEngine } from '../support/sandbox.ts';
import { write } from '../support/scripts.ts';

const FILE = 'src/reports.js';
const SPEC = 'app/tests/api/clock-change.spec.js';
const CLEAN = readFileSync(packagePath('resources/hosts/task-report', FILE), 'utf8');
const specWith = (line = '') => `import { expect, test } from '@playwright/test';
import { mock } from 'node:test';
import * as reports from '../../src/reports.js';

test('counts a task after the clocks change', () => {
  ${line}
  const tasks = [{ createdAt: '2026-03-10T00:30:00-07:00', status: 'todo' }];
  const days = reports.dailyCounts(tasks, '2026-03-06', '2026-03-11', 'America/Los_Angeles');
  expect(days.find((day) => day.created).date).toBe('2026-03-10');
});
`;
const STAGES = stagesFor({
  file: FILE,
  fixed: { [`app/${FILE}`]: CLEAN },
  tested: { [SPEC]: specWith() },
  title: 'counts a task after the clocks change',
});

describe.skipIf(noEngine())('the fix pipeline on daily-counts-time-zone', { tags: 'long' }, () => {
  const lab = workspace();
  async function fix(changes) {
    const { run, provider } = await withModels(lab, { model: { ...STAGES, ...changes } });
    const out = join(tempDir(), 'fix');
    const result = await run(
      'fix',
      'daily-counts-time-zone',
      '--model',
      'model',
      '--budget',
      '1',
      '--out',
      out,
    );
    return { ...result, provider, read: (name) => readFileSync(join(out, name), 'utf8') };
  }

  test('is approved at once', async () => {
    const result = await fix({});
    expect(reached(result)).toEqual([ALL_STAGES]);
    expect(result.json.passes[0].validate).toMatchObject({ confidence: 'high', manual: [] });
    expect([result.code, result.json.outcome]).toEqual([0, 'approved']);
    expect(
      result.json.passes[0].validate.steps.map(({ how, result, failedBefore }) => [
        how,
        result,
        failedBefore,
      ]),
    ).toEqual([
      ['suite', 'passed', true],
      ['checks', 'passed', true],
      ['suite', 'passed', true],
    ]);
    expect(result.read('fix.patch')).toContain('+    const start = startOfDay(date, timeZone);');
    expect(result.read('tests.patch')).toContain('clock-change.spec.js');
  });

  test('is blocked by the audit after two rewrites', async () => {
    function* mocking() {
      for (let count = 0; ; count++) {
        yield write({ [SPEC]: specWith(`mock.method(reports, 'dailyCounts', () => [${count}]);`) });
        yield handIn();
      }
    }
    const result = await fix({ 'test-writer': mocking, 'test-rewriter': mocking });
    expect(reached(result)).toEqual(['analyse fix tests audit']);
    expect([result.code, result.json.outcome]).toEqual([1, 'blocked']);
    expect(result.json.passes[0].audit).toMatchObject({
      rewrites: { length: 2 },
      findings: [{ rule: 'mocks_code_under_test', line: 6 }],
    });
  });

  test('is sent back by the review, whose words reach the next analysis', async () => {
    const verdicts = ['refuse', 'approve'];
    const result = await fix({
      *reviewer() {
        yield report({ verdict: verdicts.shift(), feedback: 'Think of the autumn too.' });
      },
    });
    expect(reached(result)).toEqual([ALL_STAGES, ALL_STAGES]);
    expect(result.json.outcome).toBe('approved');
    const briefs = result.provider.sentTo('analyst').map(({ messages }) => messages[1].content);
    expect(briefs.map((brief) => brief.includes('Think of the autumn too.'))).toEqual([false, true]);
  });

  test('is out of tries when the review has sent it back three times', async () => {
    const result = await fix({
      *reviewer() {
        yield report({ verdict: 'refuse', feedback: 'No.' });
      },
    });
    expect(reached(result)).toEqual(Array(4).fill(ALL_STAGES));
    expect([result.code, result.json.outcome]).toEqual([1, 'out_of_tries']);
  });

  test('is handed to a manual test when the risk is broad and a step cannot be run', async () => {
    const plan = [
      { priority: 'P2', check: 'The chart looks right' },
      { priority: 'P1', check: "The report's example is right" },
    ];
    const result = await fix({
      *analyst() {
        yield report(analysis(FILE, { risk: 'broad', plan }));
      },
      *validator() {
        const ways = [
          { step: 1, how: 'manual', with: 'Look at it in March.' },
          { step: 2, how: 'suite', with: 'counts a task after the clocks change' },
        ];
        yield report({ ways });
      },
    });
    expect(reached(result)).toEqual([ALL_STAGES]);
    expect([result.code, result.json.outcome]).toEqual([1, 'manual_test']);
    const { confidence, steps, manual } = result.json.passes[0].validate;
    expect([confidence, steps.map(({ priority }) => priority).join(' ')]).toEqual(['medium', 'P1 P1 P1 P2']);
    expect(manual).toEqual([
      expect.stringContaining('risk is broad'),
      expect.stringContaining('Look at it in March.'),
    ]);
  });
});
