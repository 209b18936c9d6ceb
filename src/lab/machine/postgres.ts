import { execFile } from 'node:child_process';
import { readdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';

export const HOW_TO_GET_POSTGRES =
  'Install it (`apt-get install postgresql`, `brew install postgresql`), or put its `initdb` on PATH. No server needs to run.';

/** Where packages keep the server's programs when they leave them off PATH. */
const VERSIONED = ['/usr/lib/postgresql', '/opt/homebrew/opt', '/usr/local/opt', '/usr'];

/** The folder of PostgreSQL's programs, and their version. */
export async function findPostgres(): Promise<{ bin: string; version: string } | undefined> {
  const packaged = VERSIONED.flatMap((parent) =>
    namesIn(parent)
      .filter((name) => /^(postgresql@?|pgsql-)?\d*$/.test(name))
      .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
      .map((name) => join(parent, name, 'bin', 'initdb')),
  );
  const initdb = ['initdb', ...packaged].map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!initdb) return undefined;
  return promisify(execFile)(initdb, ['--version']).then(
    ({ stdout }) => ({
      bin: dirname(realpathSync(initdb)),
      version: /\d+(\.\d+)*/.exec(stdout)?.[0] ?? 'unknown',
    }),
    () => undefined,
  );
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
