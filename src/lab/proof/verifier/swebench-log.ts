// SWE-bench's harness reads results from a log. Nothing that a fix can choose may look like a part of that log.
import { testId, testLabel } from '../../../contract/host.ts';
import type { ExportContents } from '../bundle/index.ts';
import type { Verified } from './verify.ts';

/** It passes only if the grade is resolved, so the harness cannot resolve what the lab would not. */
const VERDICT = 'bugwalk: resolved';

/** One line, with none of the harness's markers, which begin with `>>>>>`. */
const inert = (text: string) =>
  text.replace(
    /[\p{Cc}\p{Zl}\p{Zp}]|>(?=>)|\s$/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

function testsOf({ checks, baseline }: ExportContents) {
  return [
    ...checks.map(({ id, detects }) => ({ id, name: inert(`check: ${id}`), detects })),
    ...baseline.passed.map((test) => ({
      id: testId(test),
      name: inert(`suite: ${testLabel(test)}`),
      detects: false,
    })),
  ];
}

export function expectedTests(contents: ExportContents): { FAIL_TO_PASS: string[]; PASS_TO_PASS: string[] } {
  const named = (detecting: boolean) =>
    testsOf(contents).flatMap(({ name, detects }) => (detects === detecting ? name : []));
  return { FAIL_TO_PASS: [...named(true), VERDICT], PASS_TO_PASS: named(false) };
}

/** The grade, and if it is decided a line for each test, as `parse_log_jest_json` reads them. */
export function swebenchLog(contents: ExportContents, { grade, passed }: Verified): string {
  const line = (name: string, ok: boolean) => `[${ok ? 'PASSED' : 'FAILED'}] ${name}`;
  const results = [
    ...testsOf(contents).map(({ id, name }) => line(name, passed.has(id))),
    line(VERDICT, grade.resolved),
  ];
  return [inert(JSON.stringify(grade)), ...(grade.outcome === 'undecided' ? [] : results), ''].join('\n');
}
