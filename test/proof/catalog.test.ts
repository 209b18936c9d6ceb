// Each case of the catalog is admitted, exported and graded, on each back end. In `npm test`, e2e/first-run.spec.ts
// admits one.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makePatch } from '../../src/lab/core/patch/make.ts';
import { verifyExport } from '../../src/lab/proof/bundle/verify.ts';
import { codes, tempDir, workspace } from '../support/cli.ts';
import { peakCopies } from '../support/journal.ts';
import { noEngine } from '../support/sandbox.ts';

const CASES = ['daily-counts-time-zone', 'overlapping-edits', 'stale-reply'];
const pairs = ['local', 'docker'].flatMap((sandbox) => CASES.map((name) => [name, sandbox]));
const lab = workspace();

for (const [name, sandbox] of pairs) {
  test.skipIf(sandbox === 'docker' && noEngine())(
    `${name} is admitted and delivered, ${sandbox}`,
    { tags: 'long' },
    async () => {
      const out = join(tempDir(), 'export');
      const delivered = await lab.run(['catalog', name, '--out', out, '--sandbox', sandbox, '--jobs', '2']);
      expect(delivered.json, delivered.stderr).toMatchObject({
        verdict: 'qualified',
        profile: 'admission',
        warnings: [],
      });
      expect(await peakCopies(lab.home, delivered.json.job)).toBe(2);

      const { certificate, contents } = await verifyExport(out);
      expect(certificate.copies).toHaveLength(15);
      expect(certificate.baseline.passed).toBeGreaterThanOrEqual(60);
      expect(certificate).toMatchObject({
        browser: true,
        baseline: { setAside: [] },
        environment: { sandbox },
      });
      if (sandbox === 'docker') expect(certificate.environment.tools.image).toMatch(/^sha256:[0-9a-f]{64}$/);

      const grade = (input) => lab.run(['grade', out, '-', '--sandbox', sandbox, '--jobs', '2'], { input });
      expect((await grade(await makePatch(contents.buggy, contents.clean))).json).toMatchObject({
        resolved: true,
      });
      expect(
        codes(await grade(readFileSync(join(import.meta.dirname, '../../cases', name, 'probes/stub.patch')))),
      ).toEqual(['checks_fail']);
    },
  );
}
