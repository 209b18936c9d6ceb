// A host's findings are plain files, so that they can live in its repository and be verified on any machine.
import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { Finding, Hunt, Severity, type FindingEvent } from '../../../../contract/hunt.ts';
import {
  compareText,
  draftName,
  inFolder,
  InputError,
  keyOf,
  LIMITS,
  listFolder,
  parseJson,
  readFolder,
  readLimited,
  treeFile,
  under,
  validated,
  withLease,
  withoutBom,
  writeAtomic,
  writeFolder,
  type Store,
  type Tree,
} from '../../../core/index.ts';
import { FINDINGS_MARK } from '../../../source/index.ts';
import type { z } from 'zod';

const FILE = 'finding.json';
const STATUS_FOLDERS = ['open', 'archive'];

export const findingId = (errorSignature: string): string => keyOf(errorSignature).slice(0, 10);

export const worstFirst = (a: Pick<Finding, 'severity' | 'title'>, b: typeof a): number =>
  Severity.options.indexOf(a.severity) - Severity.options.indexOf(b.severity) ||
  compareText(a.title, b.title);

const json = (data: unknown) => `${JSON.stringify(data, null, 2)}\n`;

const read = async <T>(path: string, schema: z.ZodType<T>): Promise<T> =>
  validated(parseJson(withoutBom(await readLimited(path, LIMITS.reportBytes)), path), path, schema);

/** `open/<id>/`, `archive/<id>/` and `hunts/<job>.json`. */
export class FindingsFolder {
  readonly dir: string;

  constructor(store: Pick<Store, 'dir'>, host: string, given?: string) {
    this.dir = resolve(given ?? join(store.dir, 'findings', host.replace(/[^\p{L}\p{N}_-]/gu, '_')));
  }

  /** The folder that holds the finding now, if the finding is known. */
  folderOf(id: string): string | undefined {
    return STATUS_FOLDERS.map((statusFolder) => join(this.dir, statusFolder, id)).find((dir) =>
      existsSync(join(dir, FILE)),
    );
  }

  async get(id: string): Promise<Finding | undefined> {
    const dir = this.folderOf(id);
    const finding = dir ? await read(join(dir, FILE), Finding) : undefined;
    if (finding && finding.id !== id)
      throw new InputError(`${dir} holds the finding ${finding.id}. Give it that name, or move it away.`);
    return finding;
  }

  /** Returns all findings, the most severe first. */
  async all(): Promise<Finding[]> {
    const names = await Promise.all(
      STATUS_FOLDERS.map((statusFolder) => listFolder(join(this.dir, statusFolder))),
    );
    const ids = [...new Set(names.flat())].filter((name) => !name.startsWith('.'));
    return (await Promise.all(ids.map((id) => this.get(id)))).filter((each) => !!each).sort(worstFirst);
  }

  async checksOf({ id }: Finding): Promise<Tree> {
    return (await readFolder(join(this.folderOf(id) ?? id, 'checks'))).tree;
  }

  /** Does nothing if the finding is known. */
  add(finding: Finding, checks: Tree): Promise<void> {
    return this.withFindingLocked(finding.id, async () => {
      if (this.folderOf(finding.id)) return;
      await this.writeMarker();
      const draft = join(this.dir, 'open', draftName('finding'));
      try {
        await writeFolder(draft, new Map(under('checks', checks)).set(FILE, treeFile(json(finding))));
        await rename(draft, join(this.dir, 'open', finding.id));
      } finally {
        await rm(draft, { recursive: true, force: true });
      }
    });
  }

  /** Adds an event to a finding's history, and moves its folder into the archive or out of it as its status says. */
  record(id: string, event: Omit<FindingEvent, 'at'>, change: Partial<Finding> = {}): Promise<Finding> {
    return this.withFindingLocked(id, async () => {
      const from = this.folderOf(id) ?? join(this.dir, 'open', id);
      const known = await read(join(from, FILE), Finding);
      const finding = { ...known, ...change, history: [...known.history, { at: Date.now(), ...event }] };
      await writeAtomic(join(from, FILE), json(finding));
      const to = join(this.dir, finding.status === 'closed' ? 'archive' : 'open', id);
      await mkdir(dirname(to), { recursive: true });
      // A merge of two git branches can leave a finding in both folders.
      if (from !== to) await rm(to, { recursive: true, force: true });
      await rename(from, to);
      return finding;
    });
  }

  async addHunt(hunt: Hunt): Promise<void> {
    await this.writeMarker();
    await writeAtomic(join(this.dir, 'hunts', `${hunt.job}.json`), json(hunt));
  }

  /** Returns the recorded hunts, the oldest first. */
  async hunts(): Promise<Hunt[]> {
    const names = (await listFolder(join(this.dir, 'hunts'))).filter((name) => /^\w+\.json$/.test(name));
    const hunts = await Promise.all(names.map((name) => read(join(this.dir, 'hunts', name), Hunt)));
    return hunts.sort((a, b) => a.startedAt - b.startedAt);
  }

  /** Lets one filing or recheck run at a time on this machine. */
  exclusively<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    return withLease([inFolder(this.dir, 'findings')], signal ?? new AbortController().signal, work);
  }

  /**
   * The marker keeps the folder out of the app's tree. It would hide the user's own files too, so a folder that has
   * any gets no marker.
   */
  private async writeMarker(): Promise<void> {
    const names = (await listFolder(this.dir)).filter((name) => !name.startsWith('.'));
    if (names.some((name) => ![...STATUS_FOLDERS, 'hunts'].includes(name))) return;
    const text = 'Bugwalk keeps findings here. With this file, the folder is no part of the app around it.\n';
    await writeAtomic(join(this.dir, FINDINGS_MARK), text);
  }

  private withFindingLocked<T>(id: string, work: () => Promise<T>): Promise<T> {
    return withLease([inFolder(this.dir, `finding ${id}`)], new AbortController().signal, work);
  }
}
