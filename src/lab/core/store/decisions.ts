// A person's decision to keep or drop a walked case. It is stored outside the case, whose verdict binds to its bytes.
import { existsSync, renameSync } from 'node:fs';
import { cp, mkdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Decision } from '../../../contract/walk-views.ts';
import { codeOf, InputError } from '../util/errors.ts';
import { randomId, writeAtomic } from '../util/files.ts';
import { sha256 } from '../util/hash.ts';

type Workspace = { dir: string };

const decisionName = (dir: string) => `${basename(dir)}-${sha256(dir).slice(0, 8)}`;
const keptMarkerFile = (workspace: Workspace, dir: string) => join(workspace.dir, 'kept', decisionName(dir));

export const droppedFolders = (workspace: Workspace): string => join(workspace.dir, 'dropped');

/** Where the case that was in `dir` is stored while it is dropped. */
export const droppedFolder = (workspace: Workspace, dir: string): string =>
  join(droppedFolders(workspace), decisionName(dir));

export function decisionOn(workspace: Workspace, dir: string): Decision {
  if (!existsSync(dir)) return existsSync(droppedFolder(workspace, dir)) ? 'dropped' : 'undecided';
  return existsSync(keptMarkerFile(workspace, dir)) ? 'kept' : 'undecided';
}

/** Any decision but `dropped` brings a dropped case back. */
export async function decide(workspace: Workspace, dir: string, decision: Decision): Promise<void> {
  const dropped = droppedFolder(workspace, dir);
  if (decisionOn(workspace, dir) === 'dropped') {
    if (decision !== 'dropped') await moveFolder(dropped, dir);
  } else if (!existsSync(dir)) {
    throw new InputError(`${dir} is no longer there. Walk again to make it anew.`);
  } else if (decision === 'dropped') {
    // An earlier case that was dropped from the same folder may hold someone's edits, so it is renamed, not replaced.
    if (existsSync(dropped)) await rename(dropped, `${dropped}-${randomId(3)}`);
    await moveFolder(dir, dropped);
  }
  if (decision === 'kept') await writeAtomic(keptMarkerFile(workspace, dir), `${dir}\n`);
  else await rm(keptMarkerFile(workspace, dir), { force: true });
}

/** Keeps the decision on a case whose folder has moved with the workspace. */
export function moveDecision(workspace: Workspace, from: string, to: string): void {
  for (const pathFor of [keptMarkerFile, droppedFolder])
    if (existsSync(pathFor(workspace, from)) && !existsSync(pathFor(workspace, to)))
      renameSync(pathFor(workspace, from), pathFor(workspace, to));
}

async function moveFolder(from: string, to: string): Promise<void> {
  await mkdir(dirname(to), { recursive: true });
  try {
    await rename(from, to);
  } catch (error) {
    if (codeOf(error) !== 'EXDEV') throw error;
    await cp(from, to, { recursive: true, verbatimSymlinks: true });
    await rm(from, { recursive: true });
  }
}
