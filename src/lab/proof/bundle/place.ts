import type { KeyObject } from 'node:crypto';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import {
  codeOf,
  draftName,
  inFolder,
  InputError,
  isClutter,
  LIMITS,
  MachineError,
  messageOf,
  readLimited,
  requireWritable,
  someOf,
  sweepDrafts,
  withLease,
  wouldReplace,
} from '../../core/index.ts';
import { readStatement, signedPayload } from './envelope.ts';
import { AGENT, CERTIFICATE, EXPORT_FILES, GRADER, SUMS, type ExportFile } from './format.ts';

const DRAFT = '.bugwalk-export-';
/** Stays in a folder whose export was killed between two renames, so that the next may finish it. */
const UNFINISHED = `${DRAFT}unfinished`;
const BAD_FOLDER_CODES = [
  'EACCES',
  'EPERM',
  'EROFS',
  'ENOENT',
  'ENOTDIR',
  'EEXIST',
  'ENOTEMPTY',
  'ENAMETOOLONG',
];

/** An export may replace an earlier one, without `--replace`, if both of these are the same. */
export interface Identity {
  /** The id of the tree with the bug. */
  buggy: string;
  key: KeyObject;
}

/**
 * Writes an export's files into a draft folder, then renames. A folder that exists stays in place, because it
 * may be a mount, a link or a shell's working folder; it lacks SHA256SUMS until the other files are all new.
 */
export const placeFiles = (dir: string, files: Record<ExportFile, Buffer>, same?: Identity): Promise<void> =>
  // Two exports to one folder at once would mix their files.
  withLease([inFolder(dir, 'export')], new AbortController().signal, () => place(dir, files, same));

async function place(dir: string, files: Record<ExportFile, Buffer>, same?: Identity): Promise<void> {
  try {
    const exists = await checkFolder(dir, same);
    const draft = join(exists ? dir : dirname(dir), draftName('export'));
    await sweepDrafts(dirname(draft));
    await mkdir(draft, { recursive: true });
    try {
      for (const name of EXPORT_FILES) await writeFile(join(draft, name), files[name], { flush: true });
      if (!exists) return await rename(draft, dir);
      await writeFile(join(dir, UNFINISHED), '');
      await rm(join(dir, SUMS), { force: true });
      for (const name of EXPORT_FILES) await rename(join(draft, name), join(dir, name));
      await rm(join(dir, UNFINISHED));
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  } catch (error) {
    const code = codeOf(error);
    if (!code) throw error;
    const cause = `The export cannot be written to ${dir} (${messageOf(error)}).`;
    throw BAD_FOLDER_CODES.includes(code)
      ? new InputError(`${cause} Choose another folder.`)
      : new MachineError(`${cause} Check that the disk works and has room.`);
  }
}

/**
 * Returns whether the folder exists. Throws if it is read-only, or neither empty nor an earlier export. With `same`,
 * an earlier export must have that bug and signer.
 */
export async function checkFolder(dir: string, same?: Identity): Promise<boolean> {
  await requireWritable(dir);
  const entries = await readdir(dir, { withFileTypes: true }).catch((error: unknown) => {
    if (codeOf(error) !== 'ENOENT') throw error;
  });
  if (!entries) return false;
  const names = entries.map(({ name }) => name).filter((name) => !name.startsWith(DRAFT) && !isClutter(name));
  const holdsExport =
    [AGENT, GRADER, CERTIFICATE].every((name) => names.includes(name)) &&
    !entries.some((entry) => entry.isDirectory() && EXPORT_FILES.some((name) => name === entry.name));
  if (names.length === 0 || entries.some(({ name }) => name === UNFINISHED)) return true;
  if (holdsExport && same) await requireSame(dir, same);
  if (holdsExport) return true;
  throw new InputError(
    `${dir} is not an earlier export, and it holds ${someOf(names)}. Choose a new or empty folder.`,
  );
}

async function requireSame(dir: string, { buggy, key }: Identity): Promise<void> {
  const earlier = await readLimited(join(dir, CERTIFICATE), LIMITS.reportBytes)
    .then((envelope) => readStatement(signedPayload(envelope, key)).certificate)
    .catch(() => undefined);
  if (!earlier) throw wouldReplace(`${dir} holds an export that this workspace did not sign.`);
  if (earlier.trees.buggy !== buggy)
    throw wouldReplace(`${dir} holds the export of another bug, or of another version of the app.`);
}
