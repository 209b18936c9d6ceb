import { listShapes, plural } from '../lab/api/index.ts';
import { command, inLab } from './command.ts';
import { displayPath, table } from './output.ts';

export const shapesCommand = command(
  'shapes',
  'list the kinds of bug that can be planted, and where they fit a host',
)
  .argument('[host]', 'count the sites of each in this host: a folder or a name')
  .action(
    inLab(async ({ lab, signal, progress }, reference: string | undefined) => {
      const { shapes, folder, host } = await listShapes(lab, reference, {
        signal,
        note: (text) => progress.say(text),
      });
      const rows = shapes.map(({ id, family, summary, sites, sources }) => [
        family,
        id,
        ...(host ? [String(sites)] : []),
        sources.length ? `${summary} (${plural(sources.length, 'real fix', 'real fixes')})` : summary,
      ]);
      const total = host ? `, with ${plural(host.sites, 'site')} in ${host.name}` : '';
      return {
        json: { shapes },
        text: `${table(rows)}\n\n${plural(shapes.length, 'shape')}${total}. Your own go in ${displayPath(folder)}.`,
      };
    }),
  );
