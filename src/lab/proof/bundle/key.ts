import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf, draftName, InputError, MachineError, messageOf, sha256 } from '../../core/index.ts';

/** The workspace's Ed25519 key, made on first use. */
export async function signingKey(workspaceDir: string): Promise<KeyObject> {
  const path = join(workspaceDir, 'keys', 'signer.pem');
  let pem: Buffer;
  try {
    if (!existsSync(path)) await createKey(path);
    pem = await readFile(path);
  } catch (error) {
    throw new MachineError(
      `The signing key ${path} cannot be made or read (${messageOf(error)}). Check its permissions, or set BUGWALK_HOME to another folder.`,
    );
  }
  const key = parseKey(createPrivateKey, pem);
  if (key?.asymmetricKeyType === 'ed25519') return key;
  throw new InputError(
    `${path} is not an Ed25519 private key in PEM form. Restore it, or move it away to get a new key.`,
  );
}

/** A hard link is atomic and never replaces a file, so processes that race all end up with the first key. */
async function createKey(path: string): Promise<void> {
  const draft = join(dirname(path), draftName('key'));
  const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  try {
    await writeFile(draft, pem, { mode: 0o600, flush: true });
    await link(draft, path);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  } finally {
    await rm(draft, { force: true });
  }
}

function parseKey(create: (pem: Buffer) => KeyObject, pem: Buffer): KeyObject | undefined {
  try {
    return create(pem);
  } catch {
    return undefined;
  }
}

export const parsePublicKey = (pem: Buffer): KeyObject | undefined => parseKey(createPublicKey, pem);

const publicHalf = (key: KeyObject) => (key.type === 'public' ? key : createPublicKey(key));

export const publicPem = (key: KeyObject): Buffer =>
  Buffer.from(publicHalf(key).export({ type: 'spki', format: 'pem' }));

/** Names a signer: the SHA-256 of the public key's DER, in hex. It takes either half of the pair. */
export const fingerprint = (key: KeyObject): string =>
  sha256(publicHalf(key).export({ type: 'spki', format: 'der' }));
