// Public keys whose owners the user knows. Knowing who signed an export does not let it run outside a container.
import { readdir, readFile, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { InputError, LIMITS, readLimited, withoutBom, writeAtomic, type Store } from '../../core/index.ts';
import { fingerprint, parsePublicKey, publicPem } from './key.ts';

const trustedKeysFolder = ({ dir }: Store) => join(dir, 'keys', 'trusted');

function signerKeyFile(store: Store, name: string): string {
  if (/^[\p{L}\p{N}][\p{L}\p{M}\p{N} .@'_-]{0,59}$/u.test(name))
    return join(trustedKeysFolder(store), `${name}.pem`);
  throw new InputError("A signer's name may hold letters, digits, spaces and . @ ' _ -, 60 at most.");
}

export async function trustedSigners(store: Store): Promise<{ name: string; fingerprint: string }[]> {
  const signers = [];
  for (const file of (await readdir(trustedKeysFolder(store)).catch(() => [])).filter((name) =>
    name.endsWith('.pem'),
  )) {
    const key = parsePublicKey(await readFile(join(trustedKeysFolder(store), file)));
    if (key) signers.push({ name: basename(file, '.pem'), fingerprint: fingerprint(key) });
  }
  return signers;
}

export async function trustSigner(store: Store, name: string, pemFile: string): Promise<void> {
  const key = parsePublicKey(withoutBom(await readLimited(pemFile, LIMITS.yamlBytes)));
  if (key?.asymmetricKeyType !== 'ed25519')
    throw new InputError(
      `${pemFile} is not an Ed25519 key in PEM form. Give the signer.pub that the signer sent you.`,
    );
  if (
    (await trustedSigners(store)).some((each) => each.name === name && each.fingerprint !== fingerprint(key))
  )
    throw new InputError(`Another key is trusted as ${name}. Remove that one, or choose another name.`);
  await writeAtomic(signerKeyFile(store, name), publicPem(key));
}

export const forgetSigner = (store: Store, name: string): Promise<void> =>
  rm(signerKeyFile(store, name), { force: true });
