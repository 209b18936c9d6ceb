import {
  compareText,
  findHost,
  InputError,
  loadShapes,
  plural,
  searchSites,
  shapesFolder,
  sourcesOf,
  unknownHost,
} from '../lab/api/index.ts';
import { command, inLab } from './command.ts';
import { displayPath, table } from './output.ts';

export const shapesCommand = command(
  'shapes',
  'list the kinds of bug that can be planted, and where they fit a host',
)
  .argument('[host]', 'count the sites of each in this host: a folder or a name')
  .action(
    inLab(async ({ lab, signal, progress }, reference: string | undefined) => {
      const folder = shapesFolder(lab.dir);
      const all = await loadShapes([folder]);
      const host = reference === undefined ? undefined : await findHost(lab, reference);
      if (reference !== undefined && !host) throw new InputError(await unknownHost(lab, reference));
      const watcher = { signal, note: (text: string) => progress.say(text) };
      const found = host && (await searchSites(watcher, host.tree, (path) => host.scope.isSource(path), all));

      const sources = await Promise.all(all.map((shape) => sourcesOf(lab, shape)));
      const listed = all
        .map(({ id, family, summary, file }, index) => {
          const sites = found?.filter(({ shape }) => shape === id).length;
          return { id, family, summary, file, sites, sources: sources[index] ?? [] };
        })
        .sort((a, b) => compareText(a.family, b.family) || compareText(a.id, b.id));
      const rows = listed.map(({ id, family, summary, sites, sources }) => [
        family,
        id,
        ...(found ? [String(sites)] : []),
        sources.length ? `${summary} (${plural(sources.length, 'real fix', 'real fixes')})` : summary,
      ]);
      const total = found ? `, with ${plural(found.length, 'site')} in ${host.file.name}` : '';
      return {
        json: { shapes: listed },
        text: `${table(rows)}\n\n${plural(all.length, 'shape')}${total}. Your own go in ${displayPath(folder)}.`,
      };
    }),
  );
