// Finds or downloads the Node or Python that a host asks for, or else the nearest available version.
import { rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import semver from 'semver';
import { InputError, MachineError, messageOf } from '../util/errors.ts';
import { writeAtomic } from '../util/files.ts';
import { keyOf } from '../util/hash.ts';
import { findOrInstall, runForOutput, toolsIn, type InstalledTool, type ToolOptions } from './store.ts';
import { linesNear, substituteVersionNote, type Language } from './versions.ts';

/** A source is reachable, but lacks the release. After any other failure, the source is not tried again. */
export class NoSuchRelease extends Error {}

export interface RuntimeSource {
  name: string;
  /** Creates `folder`, and installs in it a release of this line that satisfies the range. */
  fetch(folder: string, range: string, line: number, signal: AbortSignal): Promise<unknown>;
}

export interface Runtime extends Language {
  /** The executable's name in a release's `bin` folder. */
  program: string;
  /** Returns the first installed version that fits. `stored` lists the versions downloaded earlier. */
  find(
    fits: (tool: InstalledTool) => boolean,
    stored: InstalledTool[],
    signal: AbortSignal,
  ): Promise<InstalledTool | undefined>;
  sources(): RuntimeSource[];
  /** Tells the user how to install a release line. */
  remedy(line: string): string;
}

const SEARCH_AGAIN_MS = 24 * 60 * 60 * 1000;
/** Release lines further than this from the wanted one are used if installed, but are not downloaded. */
const MAX_DISTANCE_TO_FETCH = 2;

export async function provideRuntime(
  toolsDir: string,
  runtime: Runtime,
  range: string,
  options: ToolOptions,
): Promise<InstalledTool> {
  const lines = linesNear(runtime, range);
  const [wantedLine] = lines;
  if (wantedLine === undefined)
    throw new InputError(`No ${runtime.title} fits "${range}". Correct ${runtime.name} in the host file.`);
  const search = new RuntimeSearch(toolsDir, runtime, options);
  const fitting = await search.installed(range);
  if (fitting) return fitting;

  // This file records a search that ended with a substitute version, so that later jobs do not repeat its slow
  // requests.
  const searchStamp = join(toolsDir, '.searched', `${runtime.name}-${keyOf(range).slice(0, 16)}`);
  const lastSearch = (await stat(searchStamp).catch(() => undefined))?.mtimeMs ?? 0;
  const nearest = async (mayFetch: boolean) => {
    for (const line of lines) {
      const name = runtime.lineName(line);
      const isClose = Math.abs(line - wantedLine) <= MAX_DISTANCE_TO_FETCH;
      const tool = await search.installed(name);
      const found = tool ?? (mayFetch && isClose ? await search.fetched(name, line) : undefined);
      if (found) return found;
    }
    return undefined;
  };

  let tool = Date.now() - lastSearch < SEARCH_AGAIN_MS ? await nearest(false) : undefined;
  if (!tool) {
    tool = (await search.fetched(range, wantedLine)) ?? (await nearest(true));
    if (!tool) {
      throw new MachineError(
        `This host needs ${runtime.title} ${range}. Neither it nor one near it is installed or could be fetched. ` +
          `${runtime.remedy(runtime.lineName(wantedLine))}\n${search.failures.join('\n')}`,
      );
    }
    if (semver.satisfies(tool.version, range)) return tool;
    await writeAtomic(searchStamp, search.failures.join('\n'));
  }
  options.note(substituteVersionNote(runtime, range, tool.version));
  return tool;
}

class RuntimeSearch {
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
        const output = await runForOutput(join(folder, 'bin', program), ['--version'], { signal });
        const version = semver.coerce(output)?.version;
        if (version && semver.satisfies(version, range)) return version;
        throw new NoSuchRelease(`it gave ${output}`);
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
