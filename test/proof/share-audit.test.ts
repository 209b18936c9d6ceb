import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempDir, workspace } from '../support/cli.ts';
import { CLEAN, writeTinyCase } from '../support/fixtures.ts';

test('the audit refuses clean code in the host and a report that leaks, as qualify has warned', async () => {
  const { run } = workspace();
  const leaky = writeTinyCase(tempDir(), {
    host: { 'src/search.js.orig': CLEAN, 'dist/app.js': `// built\n${CLEAN}// end\n` },
    case: { 'report.md': 'APPLE finds nothing. Look at matchingItems in src/search.js.\n' },
  });
  const { json } = await run(['qualify', leaky.case]);
  expect(json.verdict).toBe('qualified');
  const out = join(tempDir(), 'out');
  const { code, stderr } = await run(['export', leaky.case, '--out', out]);
  expect([code, existsSync(out)]).toEqual([2, false]);
  for (const finding of [
    'src/search.js.orig is a copy',
    'dist/app.js holds',
    'report.md names the changed file',
  ]) {
    expect(stderr).toContain(finding);
    expect(json.warnings.join('\n')).toContain(finding);
  }
});
