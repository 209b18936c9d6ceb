// Rows and journals name the workspace's own cases, host files and exports by absolute path. When the folder has
// been moved or copied, those paths are rewritten.
import { existsSync } from 'node:fs';
import { join, sep } from 'node:path';
import { inFolder, isInUse, withLease } from '../os/lease.ts';
import { forgetMovedTools } from '../toolchain/store.ts';
import { InputError } from '../util/errors.ts';
import type { Database, Query } from './database.ts';
import { moveDecision } from './decisions.ts';
import { readMarkedPath, writeMarker } from './marker.ts';
import { ownLockFile } from './owners.ts';
import { listColumns, listTables } from './tables.ts';

export async function followMove(db: Database, dir: string): Promise<void> {
  if ((await readMarkedPath(dir)) === dir) return;
  const move = inFolder(dir, 'move');
  await withLease([move], new AbortController().signal, async () => {
    const former = (await readMarkedPath(dir)) ?? (await inferFormerPath(db.query, dir));
    if (former && former !== dir) {
      // A container may mount the folder elsewhere. Rewriting the paths would break the lab that is running there.
      if (await isInUse(dir, [move.file, await ownLockFile(dir)]))
        throw new InputError(
          `The workspace ${dir} is in use as ${former}. Wait for that work to end, or mount the folder at the same path.`,
        );
      await db.durableTransaction(async (query) => {
        for (const [from, to] of await rewritePaths(query, former, dir)) moveDecision({ dir }, from, to);
      });
      await forgetMovedTools(join(dir, 'tools'), join(former, 'tools'));
    }
    await writeMarker(dir);
  });
}

/** The former path of a workspace with no marker, from a row whose path is gone but exists under the new folder. */
async function inferFormerPath(query: Query, dir: string): Promise<string | undefined> {
  const sql = 'SELECT dir AS path FROM cases UNION SELECT file FROM hosts WHERE file IS NOT NULL';
  for (const { path } of await query<{ path: string }>(sql)) {
    const [, former, inside] = OWN_PATH.exec(path) ?? [];
    if (former && inside && existsSync(dir + inside) && !existsSync(path)) return former;
  }
  return undefined;
}

const OWN_PATH = /^(.+)([\\/](?:(?:imports|hosts|walked)[\\/][^\\/]+|cases|fixes)[\\/][^\\/]+)$/;

/** Returns a map from each old path to its new one. */
async function rewritePaths(query: Query, former: string, dir: string): Promise<Map<string, string>> {
  const changed = new Map<string, string>();
  const [before, after] = [former + sep, dir + sep];
  function moved(path: string): string {
    // If the workspace moved into its own subfolder, new paths also start with the old prefix, and must be left alone.
    if (!path.startsWith(before) || (after.startsWith(before) && path.startsWith(after))) return path;
    const inside = path.slice(before.length);
    // The user's own files in the old folder may not have been moved with it.
    if (!existsSync(after + (inside.split(sep)[0] ?? ''))) return path;
    changed.set(path, after + inside);
    return after + inside;
  }
  const inText = (text: string) =>
    /^[[{]/.test(text) ? text.replace(JSON_STRING, (json) => rewriteJsonString(json, moved)) : moved(text);

  // The ledger is append-only, and names no path.
  for (const table of (await listTables(query)).filter((name) => !name.startsWith('ledger_'))) {
    const columns = await listColumns(query, table);
    const primary = columns.filter(({ pk }) => pk).map(({ name }) => name);
    const key = primary.length ? primary : ['rowid'];
    for (const { name } of columns.filter(({ type }) => type === 'TEXT')) {
      const rows = await query<{ key: string; text: string }>(
        `SELECT json_array(${key.join()}) AS key, ${name} AS text FROM ${table} WHERE instr(${name}, ?) OR instr(${name}, ?)`,
        ...[before, JSON.stringify(before).slice(1, -1)],
      );
      const update = `UPDATE OR REPLACE ${table} SET ${name} = ? WHERE ${key.map((each) => `${each} = ?`).join(' AND ')}`;
      for (const row of rows)
        await query(update, inText(row.text), ...(JSON.parse(row.key) as (string | number)[]));
    }
  }
  return changed;
}

const JSON_STRING = /"(?:[^"\\]|\\.)*"/g;

/** Text that only looks like JSON stays as it is. */
function rewriteJsonString(json: string, moved: (path: string) => string): string {
  try {
    return JSON.stringify(moved(JSON.parse(json) as string));
  } catch {
    return json;
  }
}
