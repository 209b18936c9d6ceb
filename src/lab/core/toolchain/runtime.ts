// Finds or fetches the Node or Python that a host asks for, or else the nearest that can be had.
import { rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import semver from 'semver';
import { InputError, MachineError, messageOf } from '../util/errors.ts';
import { writeAtomic } from '../util/files.ts';
import { keyOf } from '../util/hash.ts';
import { findOrInstall, outputOf, toolsIn, type InstalledTool, type ToolOptions } from './store.ts';
import { linesNear, standInNote, type Language } from './versions.ts';

/** A source answered, and has no such release. Any other failure means that it is not worth asking again. */
export class NoSuchRelease extends Error {}

export interface RuntimeSource {
  name: string;
  /** Makes `folder`, with a release of the line that fits the range. */
  fetch(folder: string, range: string, line: number, signal: AbortSignal): Promise<unknown>;
}

export interface Runtime extends Language {
  /** The file in a release's `bin`. */
  program: string;
  /** The first on this machine that fits. `stored` holds those that were fetched before. */
  find(
    fits: (tool: InstalledTool) => boolean,
    stored: InstalledTool[],
    signal: AbortSignal,
  ): Promise<InstalledTool | undefined>;
  sources(): RuntimeSource[];
  /** How the user can get a line. */
  remedy(line: string): string;
}

const SEARCH_AGAIN_MS = 24 * 60 * 60 * 1000;
/** Lines further than this from the host's are used if installed, but not fetched. */
const MOST_LINES_FETCHED = 2;

export async function provideRuntime(
  toolsDir: string,
  runtime: Runtime,
  range: string,
  options: ToolOptions,
): Promise<InstalledTool> {
  const lines = linesNear(runtime, range);
  const [own] = lines;
  if (own === undefined)
    throw new InputError(`No ${runtime.title} fits "${range}". Correct ${runtime.name} in the host file.`);
  const search = new Search(toolsDir, runtime, options);
  const fitting = await search.installed(range);
  if (fitting) return fitting;

  // A search that ended in a stand-in leaves this file, so that the next jobs do not wait for the same answers.
  const searched = join(toolsDir, '.searched', `${runtime.name}-${keyOf(range).slice(0, 16)}`);
  const lastSearch = (await stat(searched).catch(() => undefined))?.mtimeMs ?? 0;
  const nearest = async (mayFetch: boolean) => {
    for (const line of lines) {
      const name = runtime.lineName(line);
      const isClose = Math.abs(line - own) <= MOST_LINES_FETCHED;
      const tool = await search.installed(name);
      const found = tool ?? (mayFetch && isClose ? await search.fetched(name, line) : undefined);
      if (found) return found;
    }
    return undefined;
  };

  let tool = Date.now() - lastSearch < SEARCH_AGAIN_MS ? await nearest(false) : undefined;
  if (!tool) {
    tool = (await search.fetched(range, own)) ?? (await nearest(true));
    if (!tool) {
      throw new MachineError(
        `This host needs ${runtime.title} ${range}. Neither it nor one near it is installed or could be fetched. ` +
          `${runtime.remedy(runtime.lineName(own))}\n${search.failures.join('\n')}`,
      );
    }
    if (semver.satisfies(tool.version, range)) return tool;
    await writeAtomic(searched, search.failures.join('\n'));
  }
  options.note(standInNote(runtime, range, tool.version));
  return tool;
}

class Search {
  readonly failures: string[] = [];
  private readonly sources: Set<RuntimeSource>;
  private readonly asked = new Set<string | null>();

  constructor(
    private readonly toolsDir: string,
    private readonly runtime: Runtime,
    private readonly options: ToolOptions,
  ) {
    this.sources = new Set(runtime.sources());
  }

  installed(range: string): Promise<InstalledTool | undefined> {
    const fits = ({ version }: InstalledTool) => semver.satisfies(version, range);
    return this.runtime.find(fits, this.stored(), this.options.signal);
  }

  async fetched(range: string, line: number): Promise<InstalledTool | undefined> {
    if (!this.sources.size || this.asked.has(semver.validRange(range))) return undefined;
    this.asked.add(semver.validRange(range));
    const find = () => this.stored().find(({ version }) => semver.satisfies(version, range));
    try {
      return await findOrInstall(this.toolsDir, this.runtime.name, find, (folder) =>
        this.install(folder, range, line),
      );
    } catch (error) {
      if (error instanceof NoSuchRelease) return undefined;
      throw error;
    }
  }

  private stored(): InstalledTool[] {
    const { name, program } = this.runtime;
    return toolsIn(this.toolsDir, `${name}-`, 'bin', program);
  }

  private async install(folder: string, range: string, line: number): Promise<string> {
    const { signal } = this.options;
    const { title, program } = this.runtime;
    for (const source of this.sources) {
      signal.throwIfAborted();
      this.options.note(`Getting ${title} ${range} from ${source.name}. This happens once.`);
      try {
        await rm(folder, { recursive: true, force: true });
        await source.fetch(folder, range, line, signal);
        const said = await outputOf(join(folder, 'bin', program), ['--version'], { signal });
        const version = semver.coerce(said)?.version;
        if (version && semver.satisfies(version, range)) return version;
        throw new NoSuchRelease(`it gave ${said}`);
      } catch (error) {
        signal.throwIfAborted();
        if (!(error instanceof NoSuchRelease)) this.sources.delete(source);
        const cause = error instanceof Error && error.cause ? ` (${messageOf(error.cause)})` : '';
        this.failures.push(`${title} ${range} from ${source.name}: ${messageOf(error)}${cause}`);
      }
    }
    throw new NoSuchRelease();
  }
}
