import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import {
  decodeText,
  expandHome,
  filterTree,
  InputError,
  isFolder,
  LIMITS,
  packagePath,
  readFolder,
  readLimited,
  refuseCutValues,
  repositoryView,
  type Folder,
  type Store,
  type Tree,
} from '../../core/index.ts';
import { HOST_FILE, hostOf, type Host } from './host.ts';

/** An added host. `file` is its host file in the workspace, or null if the app has its own. */
export interface HostRecord {
  name: string;
  dir: string;
  file: string | null;
  snapshot: string;
}

export const listHosts = ({ db }: Store): Promise<HostRecord[]> =>
  db.query<HostRecord>('SELECT * FROM hosts ORDER BY name');

export async function recordHost(
  { db, blobs }: Store,
  host: Omit<HostRecord, 'snapshot'>,
  tree: Tree,
): Promise<void> {
  const snapshot = await blobs.putTree(tree);
  await db.transaction(async (query) => {
    await query('DELETE FROM hosts WHERE dir = ? OR name = ?', host.dir, host.name);
    await query('INSERT INTO hosts VALUES (?, ?, ?, ?)', host.name, host.dir, host.file, snapshot);
  });
}

export const forgetHost = async ({ db }: Store, name: string): Promise<void> =>
  void (await db.query('DELETE FROM hosts WHERE name = ?', name));

const SECRETS =
  /(^|\/)(?![^/]*(example|sample|template)[^/]*$|[^/]*\.dist$)(\.env([._-][^/]+|rc)?|[^/]+\.env|\.npmrc|(docker-)?compose\.override\.ya?ml)$/;

/** The marker file that identifies a folder of findings. */
export const FINDINGS_MARK = 'bugwalk-findings.txt';

/**
 * Reads an app's files, without what must not reach a copy or a bundle: cases, findings, exports, the workspace and
 * local secrets.
 */
export async function readApp(store: Pick<Store, 'dir'>, dir: string): Promise<Folder> {
  const has = (path: string, ...names: string[]) => names.every((name) => existsSync(join(dir, path, name)));
  const { tracked, ignored } = await repositoryView(dir);
  const { tree, leftOut } = await readFolder(dir, {
    known: [HOST_FILE, ...tracked],
    skip: (path) =>
      (ignored.has(path) && path !== HOST_FILE) ||
      join(dir, path) === store.dir ||
      has(path, 'case.yaml', 'checks') ||
      has(path, 'finding.json', 'checks') ||
      has(path, FINDINGS_MARK) ||
      has(path, 'grader.tar.gz'),
  });
  const isSecret = (path: string) =>
    SECRETS.test(path) &&
    !tracked.has(path) &&
    (!path.endsWith('.npmrc') || /_auth|_password/.test(String(tree.get(path)?.bytes)));
  const why =
    'may hold secrets and git does not track it; put what the app needs under `env` in the host file';
  return {
    tree: filterTree(tree, (path) => !isSecret(path)),
    leftOut: [...leftOut, ...[...tree.keys()].filter(isSecret).map((path) => ({ path, why }))],
  };
}

function parseUsersHost(tree: Tree, fileBytes: Buffer, label: string): Host {
  const host = hostOf(tree, fileBytes, label);
  refuseCutValues(fileBytes, label);
  return host;
}

export function hostInTree(tree: Tree, dir: string): Host | undefined {
  const own = tree.get(HOST_FILE);
  return own && parseUsersHost(tree, own.bytes, join(dir, HOST_FILE));
}

export const hostWithFile = async (tree: Tree, file: string): Promise<Host> =>
  parseUsersHost(tree, await readLimited(file, LIMITS.yamlBytes), file);

/**
 * Finds a host by name (added, then bundled) or by folder. An added host has its pinned tree. A folder with its own
 * host file is read as it is now.
 */
export async function findHost(store: Store, reference: string, from = '.'): Promise<Host | undefined> {
  const records = await listHosts(store);
  const named = records.find(({ name }) => name.normalize() === reference.normalize());
  if (named) return loadPinnedHost(store, named);

  const bundled = /^[\w-]+$/.test(reference) ? [packagePath('resources', 'hosts', reference)] : [];
  for (const candidate of [
    ...bundled,
    resolve(from, expandHome(reference)),
    resolve(from, reference.replaceAll('\\', '/')),
  ]) {
    if (!(await isFolder(candidate))) continue;
    const dir = await realpath(candidate);
    if (existsSync(join(dir, HOST_FILE))) return hostInTree((await readApp(store, dir)).tree, dir);
    const added = records.find((record) => record.dir === dir);
    if (added) return loadPinnedHost(store, added);
  }
  return undefined;
}

export async function unknownHost(store: Store, reference: string): Promise<string> {
  const names = [...new Set([...(await listHosts(store)).map(({ name }) => name), 'task-report'])];
  return (
    `"${reference}" is neither an added host (${names.join(', ')}) nor a folder with a ${HOST_FILE}. ` +
    'Correct the name, or run `bugwalk host add <folder>`.'
  );
}

/** The error for a case or spec file whose `host` is unknown. It points to that key's line. */
export async function unknownHostInFile(
  store: Store,
  reference: string,
  path: string,
  bytes: Buffer,
): Promise<InputError> {
  const line =
    decodeText(bytes)
      .split('\n')
      .findIndex((each) => each.startsWith('host')) + 1;
  return new InputError(`${path}:${line || 1}: ${await unknownHost(store, reference)}`);
}

async function loadPinnedHost(store: Store, { dir, file, snapshot }: HostRecord): Promise<Host> {
  const tree = await store.blobs.getTree(snapshot);
  const host = file ? await hostWithFile(tree, file) : hostInTree(tree, dir);
  if (!host)
    throw new InputError(`The host in ${dir} has no host file. Run \`bugwalk host add\` on it again.`);
  return host;
}
