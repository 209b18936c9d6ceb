import { app, safeStorage } from 'electron';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ToLab } from '../contract/bridge.ts';

/** With no keyring on Linux, Chromium "encrypts" with a password that everyone knows. */
const hasKeyStore = () =>
  safeStorage.isEncryptionAvailable() && safeStorage.getSelectedStorageBackend?.() !== 'basic_text';

/** API keys by variable. On disk each is sealed by the system's key store; with no store, none reaches the disk. */
export class KeyStore {
  private readonly file = join(app.getPath('userData'), 'sealed-keys.json');
  private readonly open = new Map<string, string>();
  private readonly sealed = new Map<string, string>();

  constructor() {
    try {
      this.sealed = new Map(JSON.parse(readFileSync(this.file, 'utf8')) as [string, string][]);
      for (const [variable, sealed] of this.sealed)
        this.open.set(variable, safeStorage.decryptString(Buffer.from(sealed, 'base64')));
    } catch {
      // There are none, or the store is locked. The screens then say that a key is missing, and the file is kept.
    }
  }

  get message(): ToLab {
    return { keys: [...this.open] };
  }

  /** Answers whether the change outlasts this run. */
  set(variable: string, key: string | null): boolean {
    const hadOne = this.sealed.delete(variable);
    const lasts = key === null || hasKeyStore();
    if (key === null) this.open.delete(variable);
    else this.open.set(variable, key);
    if (key !== null && lasts) this.sealed.set(variable, safeStorage.encryptString(key).toString('base64'));
    if (hadOne || this.sealed.has(variable)) {
      writeFileSync(`${this.file}.tmp`, JSON.stringify([...this.sealed]), { mode: 0o600 });
      renameSync(`${this.file}.tmp`, this.file);
    }
    return lasts;
  }
}
