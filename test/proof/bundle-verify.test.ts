import { appendFile, copyFile, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../src/lab/core/util/errors.ts';
import { EXPORT_FILES } from '../../src/lab/proof/bundle/format.ts';
import { fingerprint, publicPem } from '../../src/lab/proof/bundle/key.ts';
import { verifyExport } from '../../src/lab/proof/bundle/verify.ts';
import {
  CLEAN_LINE,
  editEnvelope,
  exported,
  key,
  newKey,
  plus,
  problemsOf,
  recomputeSums,
  sampleContents,
  signAgain,
  tempDir,
  verified,
  type Statement,
} from '../support/bundle.ts';

describe.each(EXPORT_FILES)('%s', (name) => {
  test('is named when it is missing', async () => {
    const dir = await exported();
    await rm(join(dir, name));
    expect(await problemsOf(dir)).toContain(name);
  });

  test('is named when any bit of it changes', async () => {
    const dir = await exported();
    const original = await readFile(join(dir, name));
    await fc.assert(
      fc.asyncProperty(fc.nat(original.length - 1), fc.nat(7), async (at, bit) => {
        await writeFile(
          join(dir, name),
          original.map((byte, index) => (index === at ? byte ^ (1 << bit) : byte)),
        );
        expect(await problemsOf(dir)).toContain(name);
      }),
      { seed: 3, numRuns: 25 },
    );
  });

  test("is named when it grows, or is another export's, even with new sums", async () => {
    const contents = sampleContents();
    const more = { 'README.md': 'Shop' };
    const other = await exported(
      { ...contents, clean: plus(contents.clean, more), buggy: plus(contents.buggy, more) },
      newKey(),
    );
    for (const change of [
      (to: string) => appendFile(to, 'x'),
      (to: string) => copyFile(join(other, name), to),
    ]) {
      const dir = await exported();
      await change(join(dir, name));
      if (name !== 'SHA256SUMS') await recomputeSums(dir);
      expect(await problemsOf(dir)).toContain(name);
    }
  });
});

test('an edited certificate has no signer', async () => {
  const dir = await exported();
  await editEnvelope(dir, (envelope) => {
    const text = Buffer.from(envelope.payload, 'base64').toString();
    const edited = text.replace('"reportApproved":false', '"reportApproved":true');
    envelope.payload = Buffer.from(edited).toString('base64');
  });
  expect(await verifyExport(dir)).toEqual({
    ok: false,
    signer: null,
    problems: [expect.stringContaining('certificate.json has no valid signature')],
  });
});

test.each([{ signatures: [] }, { payloadType: 'text/plain' }, { payload: '!' }])(
  'an envelope with %o is refused',
  async (change) => {
    const dir = await exported();
    await editEnvelope(dir, (envelope) => Object.assign(envelope, change));
    expect(await problemsOf(dir)).toContain('certificate.json');
  },
);

test('a trusted key must be the signer, whatever keyid says', async () => {
  const trusted = join(tempDir(), 'trusted.pem');
  await writeFile(trusted, `\ufeff${publicPem(key).toString().replaceAll('\n', '\r\n')}`);
  expect((await verified(await exported(), trusted)).signer).toBe(fingerprint(key));

  const stranger = newKey();
  const dir = await exported(sampleContents(), stranger);
  await editEnvelope(dir, ({ signatures }) => signatures.forEach((one) => (one.keyid = fingerprint(key))));
  expect((await verified(dir)).signer).toBe(fingerprint(stranger));
  expect(await problemsOf(dir, trusted)).toContain('not the trusted key');
});

test('a missing folder and an unreadable key file are bad input', async () => {
  const dir = await exported();
  await expect(verifyExport(join(dir, 'nowhere'))).rejects.toThrow(InputError);
  await expect(verifyExport(join(dir, 'signer.pub'))).rejects.toThrow(/is not a folder/);
  await expect(verifyExport(dir, join(dir, 'nowhere'))).rejects.toThrow(InputError);
  await expect(verifyExport(dir, join(dir, 'SHA256SUMS'))).rejects.toThrow(InputError);
});

test('added fields, the URL alphabet, a second signature, CRLF sums and extra files are fine', async () => {
  const dir = await exported();
  await signAgain(dir, ({ predicate }) => {
    Object.assign(predicate, { later: '???>>>???' });
    predicate.environment.sandbox = 'remote';
  });
  await editEnvelope(dir, (envelope) => {
    const url = (text: string) => Buffer.from(text, 'base64').toString('base64url');
    envelope.payload = url(envelope.payload);
    expect(envelope.payload).toMatch(/[-_]/);
    envelope.signatures = [{ sig: 'AAAA' }, ...envelope.signatures.map(({ sig }) => ({ sig: url(sig) }))];
  });
  const sums = join(dir, 'SHA256SUMS');
  await writeFile(sums, (await readFile(sums, 'utf8')).replaceAll('\n', '\r\n'));
  await writeFile(join(dir, 'notes.txt'), 'mine');
  expect((await verified(dir)).certificate.environment.sandbox).toBe('remote');
});

test.each<[string, (statement: Statement) => unknown]>([
  ['Install a newer Bugwalk', (statement) => Object.assign(statement, { predicate: { format: 3 } })],
  ['exactly two subjects', ({ subject }) => subject.push(...subject)],
  ['exactly two subjects', ({ subject }) => subject.pop()],
  ['predicate.verdict', ({ predicate }) => Object.assign(predicate, { verdict: 'rejected' })],
  ['predicate.profile', ({ predicate }) => Object.assign(predicate, { profile: 'quick' })],
  ['disagree on the tree ids', ({ predicate }) => (predicate.trees.buggy = predicate.trees.clean)],
  ['disagree on the checks', ({ predicate }) => predicate.checks.pop()],
  ['disagree on the baseline', ({ predicate }) => predicate.baseline.passed++],
  [
    'no run of the whole suite on the buggy tree',
    ({ predicate }) =>
      predicate.copies
        .filter(({ state }) => state === 'buggy')
        .map((copy) => (copy.suiteScope = 'selection')),
  ],
  [
    'gives buggy 1 the suite scope "baseline"',
    ({ predicate }) => Object.assign(predicate.copies[1]!, { suiteScope: 'baseline', suiteRuns: [] }),
  ],
  ['gives stub 1 the suite scope "none"', ({ predicate }) => delete predicate.copies[12]!.suiteScope],
  [
    'gives stub 1 the suite scope "selection"',
    ({ predicate }) => Object.assign(predicate.copies[12]!, { suiteScope: 'selection', suiteRuns: [] }),
  ],
])('a well signed statement is refused: %s', async (message, edit) => {
  const dir = await exported();
  await signAgain(dir, edit);
  expect(await problemsOf(dir)).toContain(message);
});

test("a certificate with no suite scopes, or with a later release's, verifies", async () => {
  const dir = await exported();
  await signAgain(dir, ({ predicate }) => (predicate.copies[2]!.suiteScope = 'sampled'));
  expect((await verified(dir)).certificate.copies[2]?.suiteScope).toBe('sampled');
  await signAgain(dir, ({ predicate }) => predicate.copies.map((copy) => delete copy.suiteScope));
  expect((await verified(dir)).certificate.copies[1]).not.toHaveProperty('suiteScope');
});

test("only a fixed tree that equals the clean one may rest on the baseline's runs", async () => {
  const contents = sampleContents();
  const claim = async (fix: string) => {
    const dir = await exported({ ...contents, caseFiles: plus(contents.caseFiles, { 'fix.patch': fix }) });
    await signAgain(dir, ({ predicate }) =>
      Object.assign(predicate.copies[6]!, { suiteScope: 'baseline', suiteRuns: [] }),
    );
    return dir;
  };
  const other = String(contents.caseFiles.get('probes/stub-only-fifty.patch')?.bytes);
  await verified(await claim(other.replace(/^\+ .*/m, `+  ${CLEAN_LINE}`)));
  expect(await problemsOf(await claim(other))).toContain('gives fixed 1 the suite scope "baseline"');
});
