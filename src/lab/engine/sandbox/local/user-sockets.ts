// Hides the machine's unix sockets from a copy. A network namespace isolates ports and abstract sockets, but a socket
// with a path can still be reached through its file.
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { listFolderSync } from '../../../core/index.ts';

/** These folders are mounted over entirely, which also hides a server that starts later. */
const SERVER_FOLDERS = ['postgresql', 'mysqld', 'mariadb', 'redis', 'valkey', 'mongodb'].map(
  (name) => `/run/${name}`,
);
/**
 * These are searched too, because a socket mounted from elsewhere (as docker.sock often is) is not in the kernel's
 * list.
 */
const SEARCHED_FOLDERS = ['/run', '/tmp'];
/** These sockets stay visible. Without them, a user from a directory service would have no name. */
const NAME_SERVICES = /^\/(run\/(nscd|nslcd|systemd\/userdb)|var\/lib\/sss)\//;
/** The flag 10000 marks a socket that listens. https://man7.org/linux/man-pages/man5/proc_net.5.html */
const LISTENING = /^\S+ \S+ \S+ 00010000 \S+ \S+ +\d+ (\/.*)$/gm;

function socketAt(path: string): string[] {
  try {
    return statSync(path).isSocket() ? [realpathSync(path)] : [];
  } catch {
    return [];
  }
}

const escaped = (path: string) =>
  path.replace(/[ \t\n\\]/g, (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`);

/** Returns an fstab whose mounts hide the machine's unix sockets. */
export function fstabHidingSockets(): string {
  const listed = [...readFileSync('/proc/net/unix', 'utf8').matchAll(LISTENING)].map(([, path = '']) => path);
  const found = SEARCHED_FOLDERS.flatMap((folder) =>
    listFolderSync(folder).map((name) => join(folder, name)),
  );
  const sockets = new Set(
    [...listed, ...found].flatMap(socketAt).filter((path) => !NAME_SERVICES.test(path)),
  );
  return [
    ...[...sockets].map((path) => `/dev/null ${escaped(path)} none bind\n`),
    ...SERVER_FOLDERS.filter(existsSync).map((path) => `bugwalk ${path} tmpfs mode=1777\n`),
  ].join('');
}
