import { mkdir, readdir, realpath, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  codeOf,
  inFolder,
  InputError,
  isClutter,
  MachineError,
  messageOf,
  requireWritable,
  someOf,
  tryLease,
} from '../../core/index.ts';

export const INDEX_PAGE = 'index.html';
export const PAGES = 'cases';
const MARK = '.bugwalk-site';
const DRAFT = '.bugwalk-site-draft';
const PAGE_NAME = /^[0-9a-f]{12}(-\d+)?\.html$/;
const DISK_ERROR_CODES = ['ENOSPC', 'EDQUOT', 'EIO'];

/** Adds a case's page, and returns its URL from the index. */
export type AddPage = (caseId: string, html: string) => Promise<string>;

/**
 * Has `write` add its pages to a draft, then puts them in place of an earlier site's. `write` returns the index
 * page. The old index is removed first and the new one placed last, so an index never links to missing pages.
 */
export async function placeSite(dir: string, write: (add: AddPage) => Promise<string>): Promise<void> {
  const writing = <T>(work: Promise<T>) =>
    work.catch((error: unknown) => Promise.reject(explainWriteError(dir, error)));
  await requireWritable(dir);
  const made = await writing(mkdir(dir, { recursive: true }));
  const release = await tryLease(inFolder(await realpath(dir), 'site'));
  if (!release) throw new InputError(`Another site is being written to ${dir}. Wait until it is done.`);

  const draft = join(dir, DRAFT);
  const copies = new Map<string, number>();
  try {
    await writing(startDraft(dir, draft));
    const index = await write(async (caseId, html) => {
      const stem = caseId.slice(0, 12);
      const copy = (copies.get(stem) ?? 0) + 1;
      copies.set(stem, copy);
      const name = copy > 1 ? `${stem}-${copy}.html` : `${stem}.html`;
      await writing(writeFile(join(draft, PAGES, name), html));
      return `${PAGES}/${name}`;
    });
    await writing(replace(dir, draft, index));
  } finally {
    await rm(draft, { recursive: true, force: true }).catch(() => undefined);
    release();
    // This removes only a folder that stayed empty.
    if (made) await rmdir(dir).catch(() => undefined);
  }
}

async function startDraft(dir: string, draft: string): Promise<void> {
  const names = (await readdir(dir)).filter((name) => name !== DRAFT && !isClutter(name));
  if (names.length > 0 && !names.includes(MARK)) {
    throw new InputError(
      `${dir} is not an earlier site, and it holds ${someOf(names)}. Choose a new or empty folder.`,
    );
  }
  await rm(draft, { recursive: true, force: true });
  await mkdir(join(draft, PAGES), { recursive: true });
}

async function replace(dir: string, draft: string, index: string): Promise<void> {
  const pages = join(dir, PAGES);
  await writeFile(join(draft, 'index'), index);
  await writeFile(join(dir, MARK), '`bugwalk site` may replace index.html and the pages in cases/.\n');
  await rm(join(dir, INDEX_PAGE), { force: true });
  await mkdir(pages, { recursive: true });
  for (const name of await readdir(pages)) if (PAGE_NAME.test(name)) await rm(join(pages, name));
  for (const name of await readdir(join(draft, PAGES)))
    await rename(join(draft, PAGES, name), join(pages, name));
  await rename(join(draft, 'index'), join(dir, INDEX_PAGE));
}

function explainWriteError(dir: string, error: unknown): Error {
  if (error instanceof InputError) return error;
  const cause = `The site cannot be written to ${dir} (${messageOf(error)}).`;
  return DISK_ERROR_CODES.includes(codeOf(error) ?? '')
    ? new MachineError(`${cause} Check that the disk works and has room.`)
    : new InputError(`${cause} Choose another folder.`);
}
