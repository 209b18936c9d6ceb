import { z } from 'zod';
import { Outcome } from '../../../contract/events.ts';
import { parseJson, validated } from '../../core/index.ts';
import { failureOutcome, type Report } from './report.ts';

const read = <T>(bytes: Buffer, schema: z.ZodType<T>): T =>
  validated(parseJson(bytes, 'The report'), 'The report', schema);

const PlaywrightRun = z.object({
  tests: z.array(
    z.object({
      file: z.string(),
      path: z.array(z.string()),
      title: z.string(),
      outcome: Outcome,
      message: z.string().optional(),
    }),
  ),
  errors: z.array(z.string()),
});

/** Reads what src/runner/suite-reporter wrote: a line for each Playwright run of the command. */
export function readPlaywright(bytes: Buffer): Report {
  const runs = bytes
    .toString()
    .trim()
    .split('\n')
    .map((line) => read(Buffer.from(line), PlaywrightRun));
  return {
    entries: runs.flatMap((run) => run.tests),
    faults: runs.flatMap((run) => run.errors.map(() => 'an error outside any test')),
  };
}

const JestRun = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      assertionResults: z.array(
        z.object({
          ancestorTitles: z.array(z.string()),
          title: z.string(),
          status: z.string(),
          invocations: z.number().optional(),
          failureMessages: z.array(z.string()).nullish(),
        }),
      ),
    }),
  ),
});

/** Reads the output of `jest --json`. A test that passed only on a retry has failed. */
export function readJest(bytes: Buffer): Report {
  const entries = read(bytes, JestRun).testResults.flatMap(({ name: file, ...result }) => {
    const tests: Report['entries'] = result.assertionResults.map((test) => {
      const message = test.failureMessages?.[0];
      const fails = test.status === 'failed' || (test.invocations ?? 1) > 1;
      const outcome = fails
        ? failureOutcome(message?.split('\n')[0] ?? '')
        : test.status === 'passed'
          ? 'passed'
          : 'skipped';
      return { file, path: test.ancestorTitles, title: test.title, outcome, message };
    });
    const fileFails =
      result.status === 'failed' && !result.assertionResults.some(({ status }) => status === 'failed');
    return fileFails ? [...tests, { file, path: [], title: file, outcome: 'failed' as const }] : tests;
  });
  return { entries, faults: [] };
}
