import { app, safeStorage } from 'electron';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ToLab } from '../contract/bridge.ts';

/** With no keyring on Linux, Chromium "encrypts" with a password that everyone knows. */
const hasKeyStore = () =>
  safeStorage.isEncryptionAvailable() && safeStorage.getSelectedStorageBackend?.() !== 'basic_text';

/**
 * API keys by variable name. They are encrypted on disk with the system's key store, and kept only in memory if there
 * is none.
 */
export class KeyStore {
  private readonly file = join(app.getPath('userData'), 'sealed-keys.json');
  private readonly plain = new Map<string, string>();
  private readonly sealed = new Map<string, string>();

  constructor() {
    try {
      this.sealed = new Map(JSON.parse(readFileSync(this.file, 'utf8')) as [string, string][]);
      for (const [variable, sealed] of this.sealed)
        this.plain.set(variable, safeStorage.decryptString(Buffer.from(sealed, 'base64')));
    } catch {
      // There are no keys, or the key store is locked. The screens then report a missing key, and the file is left as
      // it is.
    }
  }

  get message(): ToLab {
    return { keys: [...this.plain] };
  }

  /** Returns whether the change will survive a restart of the app. */
  set(variable: string, key: string | null): boolean {
    const wasStored = this.sealed.delete(variable);
    const isPersisted = key === null || hasKeyStore();
    if (key === null) this.plain.delete(variable);
    else this.plain.set(variable, key);
    if (key !== null && isPersisted)
      this.sealed.set(variable, safeStorage.encryptString(key).toString('base64'));
    if (wasStored || this.sealed.has(variable)) {
      writeFileSync(`${this.file}.tmp`, JSON.stringify([...this.sealed]), { mode: 0o600 });
      renameSync(`${this.file}.tmp`, this.file);
    }
    return isPersisted;
  }
}
