import type { PatternSource } from '../../../contract/case.ts';
import { compareText, InputError, type Store } from '../../core/index.ts';
import {
  findHost,
  loadShapes,
  searchSites,
  shapesFolder,
  sourcesOf,
  unknownHost,
} from '../../source/index.ts';

interface ShapeList {
  /** By family, then by id. `sites` is set if a host was given. */
  shapes: {
    id: string;
    family: string;
    summary: string;
    file: string;
    sites?: number;
    sources: PatternSource[];
  }[];
  /** Where the user's own shapes go. */
  folder: string;
  host?: { name: string; sites: number };
}

/** The shapes that a walk can plant. With a host, also counts each one's sites in it. */
export async function listShapes(
  store: Store,
  hostReference: string | undefined,
  progress: Parameters<typeof searchSites>[0],
): Promise<ShapeList> {
  const folder = shapesFolder(store.dir);
  const loaded = await loadShapes([folder]);
  const host = hostReference === undefined ? undefined : await findHost(store, hostReference);
  if (hostReference !== undefined && !host) throw new InputError(await unknownHost(store, hostReference));
  const found = host && (await searchSites(progress, host.tree, (path) => host.scope.isSource(path), loaded));

  const shapes = await Promise.all(
    loaded.map(async (shape) => {
      const { id, family, summary, file } = shape;
      const sites = found?.filter((site) => site.shape === id).length;
      return { id, family, summary, file, sites, sources: await sourcesOf(store, shape) };
    }),
  );
  shapes.sort((a, b) => compareText(a.family, b.family) || compareText(a.id, b.id));
  return { shapes, folder, host: found && { name: host.file.name, sites: found.length } };
}
