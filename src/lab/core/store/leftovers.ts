import { orphansAmong, thisProcess, type Owner } from './owners.ts';
import type { Store } from './store.ts';

/** A sandbox that is in use, recorded so that a later start can remove it if its owner dies. */
export interface Leftover {
  id: string;
  sandbox: 'local' | 'docker';
  /** What the sandbox's back end needs to find it again. */
  place: string;
}

export async function recordLeftover({ db, dir }: Store, { id, sandbox, place }: Leftover): Promise<void> {
  const { pid, started } = await thisProcess(dir);
  await db.query('INSERT INTO leftovers VALUES (?, ?, ?, ?, ?)', id, sandbox, place, pid, started);
}

export async function forgetLeftover({ db }: Store, id: string): Promise<void> {
  await db.query('DELETE FROM leftovers WHERE id = ?', id);
}

export async function orphanedLeftovers({ db, dir }: Store): Promise<Leftover[]> {
  const rows = await db.query<Leftover & Owner>(
    'SELECT id, sandbox, place, owner_pid AS pid, owner_started AS started FROM leftovers',
  );
  return orphansAmong(dir, rows);
}
