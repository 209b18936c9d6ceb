import { readdirSync } from 'node:fs';
import { readdir } from 'node:fs/promises';

/** The names in a folder. A folder that is missing or unreadable has none. */
export const listFolder = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);

/** As `listFolder`, for callers that cannot wait. */
export function listFolderSync(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
