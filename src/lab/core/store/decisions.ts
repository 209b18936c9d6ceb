// What a person has said of a walked case. It is kept outside the case, whose verdict binds to its bytes.
import { existsSync, renameSync } from 'node:fs';
import { cp, mkdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Decision } from '../../../contract/walk-views.ts';
import { codeOf, InputError } from '../util/errors.ts';
import { randomId, writeAtomic } from '../util/files.ts';
import { sha256 } from '../util/hash.ts';

/** The workspace. */
type Workspace = { dir: string };

const decisionName = (dir: string) => `${basename(dir)}-${sha256(dir).slice(0, 8)}`;
const keptMarkerFile = (home: Workspace, dir: string) => join(home.dir, 'kept', decisionName(dir));

export const droppedFolders = (home: Workspace): string => join(home.dir, 'dropped');

/** Where the case that was in `dir` lies while it is dropped. */
export const droppedFolder = (home: Workspace, dir: string): string =>
  join(droppedFolders(home), decisionName(dir));

export function decisionOn(home: Workspace, dir: string): Decision {
  if (!existsSync(dir)) return existsSync(droppedFolder(home, dir)) ? 'dropped' : 'undecided';
  return existsSync(keptMarkerFile(home, dir)) ? 'kept' : 'undecided';
}

/** Any decision but `dropped` brings a dropped case back. */
export async function decide(home: Workspace, dir: string, decision: Decision): Promise<void> {
  const dropped = droppedFolder(home, dir);
  if (decisionOn(home, dir) === 'dropped') {
    if (decision !== 'dropped') await moveFolder(dropped, dir);
  } else if (!existsSync(dir)) {
    throw new InputError(`${dir} is no longer there. Walk again to make it anew.`);
  } else if (decision === 'dropped') {
    // One that was dropped from the same folder before may hold someone's edits.
    if (existsSync(dropped)) await rename(dropped, `${dropped}-${randomId(3)}`);
    await moveFolder(dir, dropped);
  }
  if (decision === 'kept') await writeAtomic(keptMarkerFile(home, dir), `${dir}\n`);
  else await rm(keptMarkerFile(home, dir), { force: true });
}

/** Keeps the decision on a case whose folder has moved with the workspace. */
export function moveDecision(home: Workspace, from: string, to: string): void {
  for (const placeOf of [keptMarkerFile, droppedFolder])
    if (existsSync(placeOf(home, from)) && !existsSync(placeOf(home, to)))
      renameSync(placeOf(home, from), placeOf(home, to));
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
