import { join, resolve } from 'node:path';
import { findCase } from '../case/library.ts';
import type { Store } from '../store/store.ts';

export interface SiteOptions {
  /** Folders or names. With none, every case that has a recorded qualification. */
  cases: string[];
  out: string;
  /** Whether to show the bug, the fix and the checks. */
  reveal: boolean;
}

export interface Site {
  dir: string;
  /** The file to open. */
  index: string;
  cases: number;
  warnings: string[];
}

export async function writeSite(store: Store, { cases, out }: SiteOptions): Promise<Site> {
  const places = await Promise.all(cases.map((reference) => findCase(store, reference)));
  const dir = resolve(out);
  return { dir, index: join(dir, 'index.html'), cases: places.length, warnings: ['No page was written.'] };
}
