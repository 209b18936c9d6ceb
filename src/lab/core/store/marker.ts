// The marker says that a folder has had a database, and where the folder was when it was last opened.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { writeAtomic } from '../util/files.ts';

const Marker = z.object({ dir: z.string() });
const markerFile = (dir: string) => join(dir, 'bugwalk.workspace.json');

export const readMarkedPath = (dir: string): Promise<string | undefined> =>
  readFile(markerFile(dir), 'utf8')
    .then((text) => Marker.parse(JSON.parse(text)).dir)
    .catch(() => undefined);

export const writeMarker = (dir: string): Promise<void> =>
  writeAtomic(markerFile(dir), `${JSON.stringify({ dir })}\n`);

/** Earlier releases wrote no marker. The blobs and imports folders also show it, since they are made only after the database. */
export const hadDatabase = async (dir: string): Promise<boolean> =>
  !!(await readMarkedPath(dir)) || ['blobs', 'imports'].some((name) => existsSync(join(dir, name)));
