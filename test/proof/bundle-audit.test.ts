import { readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { InputError } from '../../src/lab/core/util/errors.ts';
import { packArchive } from '../../src/lab/proof/bundle/archive.ts';
import { AuditError } from '../../src/lab/proof/bundle/audit.ts';
import { agentTree, graderTree } from '../../src/lab/proof/bundle/bundles.ts';
import { treeIdsOf, type ExportContents } from '../../src/lab/proof/bundle/contents.ts';
import { writeExport } from '../../src/lab/proof/bundle/write.ts';
import {
  CLEAN_LINE,
  exported,
  HELPER,
  key,
  plus,
  problemsOf,
  sampleContents,
  sampleRecord,
  signAgain,
  tempDir,
  verified,
} from '../support/bundle.ts';

const caseText = (path: string) => String(sampleContents().caseFiles.get(path)?.bytes);

function withAppFiles(files: Record<string, Buffer | string>, contents = sampleContents()): ExportContents {
  return { ...contents, clean: plus(contents.clean, files), buggy: plus(contents.buggy, files) };
}

function withCaseFiles(files: Record<string, string>, contents = sampleContents()): ExportContents {
  return { ...contents, caseFiles: plus(contents.caseFiles, files) };
}

async function refusal(contents: ExportContents): Promise<string> {
  const parent = tempDir();
  const error = await writeExport(join(parent, 'out'), contents, sampleRecord(), key).catch(
    (e: unknown) => e,
  );
  expect(error).toBeInstanceOf(AuditError);
  expect(error).toBeInstanceOf(InputError);
  expect(await readdir(parent)).toEqual([]);
  return (error as AuditError).message;
}

/** What a release with a laxer audit would have signed. */
async function signedUnaudited(contents: ExportContents): Promise<string> {
  const dir = await exported();
  await writeFile(join(dir, 'agent.tar.gz'), await packArchive(agentTree(contents)));
  await writeFile(join(dir, 'grader.tar.gz'), await packArchive(graderTree(contents)));
  await signAgain(dir, ({ predicate }) => (predicate.trees = treeIdsOf(contents)));
  return dir;
}

test.each(['case.yaml', 'bug.patch', 'checks/fee.spec.ts', 'probes/stub-only-fifty.patch'])(
  'a copy of %s in the app is refused, however it was saved, and again by verify',
  async (path) => {
    const crlf = caseText(path).replaceAll('\n', '\r\n');
    for (const copy of [caseText(path), crlf, Buffer.from(`\ufeff${crlf}`, 'utf16le')]) {
      const contents = withAppFiles({ 'tests/notes': copy });
      const finding = `"app/tests/notes" is a copy of the case's "${path}"`;
      expect(await refusal(contents)).toContain(finding);
      expect(await problemsOf(await signedUnaudited(contents))).toContain(finding);
    }
  },
);

test("a helper shared with the host's tests, and a trivial file, are no leak", async () => {
  const trivial = withCaseFiles({ 'checks/empty.ts': 'export {};\n' });
  const contents = withAppFiles({ 'tests/helper.ts': HELPER, 'src/types.ts': 'export {};\n' }, trivial);
  expect((await verified(await exported(contents))).contents).toEqual(contents);
  expect(await refusal(withAppFiles({ 'docs/helper.ts': HELPER }))).toContain('checks/helper.ts');
});

test('clean code, and a report and a title that name the cause, are all listed', async () => {
  const backup = { 'src/shipping.js.orig': String(sampleContents().clean.get('src/shipping.js')?.bytes) };
  const contents = withCaseFiles({ 'report.md': 'Look at src/shipping.js\n' }, withAppFiles(backup));
  contents.caseFile.title = 'shippingFee is off by one';
  const message = await refusal(contents);
  expect(message).toMatch(/^- src\/shipping\.js\.orig .*clean/m);
  expect(message).toMatch(/^- report\.md names .*src\/shipping\.js.*qualify the case again/m);
  expect(message).toMatch(/^- The title in case\.yaml names shippingFee/m);
  // Heuristics differ between releases, so verify does not apply them.
  expect((await verified(await signedUnaudited(contents))).contents.buggy).toEqual(contents.buggy);
});

test('docs that quote the changed line give a warning', async () => {
  const contents = withAppFiles({ 'README.md': `The rule is \`${CLEAN_LINE}\`.\n` });
  const { warnings } = await writeExport(tempDir(), contents, sampleRecord(), key);
  expect(warnings).toEqual([expect.stringContaining('README.md')]);
});
