// A second implementation of DSSE verifies what the lab signs.
import { generateKeyPairSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { sha256 } from '../../src/lab/core/util/hash.ts';
import { tempDir } from '../support/cli.ts';
import { writeFiles } from '../support/fixtures.ts';
import { exported, noTools, python } from './tools.ts';

describe.skipIf(noTools())('securesystemslib', () => {
  let out: string;
  beforeAll(async () => void ({ out } = await exported('bugwalk')));
  const read = (name: string) => readFileSync(join(out, name));
  const verify = (input: string | Buffer, key = join(out, 'signer.pub')) =>
    python('verify_dsse.py', [key], { input });
  const refused = { code: 1, stdout: '', stderr: expect.stringContaining('VerificationError') };

  test('it verifies the certificate, whose subjects are the two bundles', async () => {
    const { code, stdout, output } = await verify(read('certificate.json'));
    expect(code, output).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({
      _type: 'https://in-toto.io/Statement/v1',
      subject: ['agent.tar.gz', 'grader.tar.gz'].map((name) => ({
        name,
        digest: { sha256: sha256(read(name)) },
      })),
      predicate: { verdict: 'qualified' },
    });
  });

  test('it refuses a changed statement, and another key', async () => {
    const envelope = JSON.parse(read('certificate.json').toString());
    const payload = Buffer.from(`${Buffer.from(envelope.payload, 'base64')} `).toString('base64');
    expect(await verify(JSON.stringify({ ...envelope, payload }))).toMatchObject(refused);

    const other = generateKeyPairSync('ed25519').publicKey.export({ type: 'spki', format: 'pem' });
    const key = join(writeFiles(tempDir(), { 'other.pub': other }), 'other.pub');
    expect(await verify(read('certificate.json'), key)).toMatchObject(refused);
  });
});
