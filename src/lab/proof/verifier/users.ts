// An evaluator gives its verifier one container, so separate users isolate what the lab runs in separate containers.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { chmod, stat } from 'node:fs/promises';
import { promisify } from 'node:util';
import { SERVICES } from '../../../contract/services.ts';
import { killNamed, killUser, MachineError, messageOf, SERVERS } from '../../core/index.ts';

/** The users that the image's set-up script adds, without their prefix `bugwalk-`. */
export const ROLES = ['app', 'checks', ...SERVICES] as const;
export type UserRole = (typeof ROLES)[number];

/** Where any user may write. */
const WORLD_WRITABLE_FOLDERS = ['/tmp', '/var/tmp', '/dev/shm', '/dev/mqueue', '/run/lock'];

/** Runs one of the image's programs, and returns what it printed. */
export async function runImageProgram(program: string, args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { cwd: '/' })).stdout.trim();
  } catch (error) {
    throw new MachineError(`${program} failed in the task's container. ${messageOf(error)}`);
  }
}

const uids = new Map<UserRole, number>();

export async function lookUpUid(role: UserRole): Promise<number> {
  const uid = uids.get(role) ?? Number(await runImageProgram('id', ['-u', `bugwalk-${role}`]));
  if (!(uid > 0)) throw new MachineError(`The image's user bugwalk-${role} is root.`);
  uids.set(role, uid);
  return uid;
}

/** Ends every process of a user, and removes what it left where others may look. */
export async function clearUser(uid: number): Promise<void> {
  await killUser(uid);
  const owned = ['-ignore_readdir_race', '-mindepth', '1', '-uid', String(uid), '-prune'];
  await runImageProgram('find', [
    ...WORLD_WRITABLE_FOLDERS.filter(existsSync),
    ...owned,
    '-exec',
    'rm',
    '-rf',
    '{}',
    '+',
  ]);
}

/** Ends the servers that an agent which was root has left on the standard ports, under whatever user. */
export const endServers = (): Promise<void> =>
  killNamed(['postgres', ...Object.values(SERVERS).flatMap(({ programs }) => programs)]);

/** Shuts other users out of those paths that exist, and returns a function that opens them again. */
export async function restrictToRoot(paths: string[]): Promise<() => Promise<void>> {
  const modes = new Map<string, number>();
  for (const path of paths.filter(existsSync)) {
    modes.set(path, (await stat(path)).mode);
    await chmod(path, 0o700);
  }
  return async () => {
    for (const [path, mode] of modes) await chmod(path, mode);
  };
}
