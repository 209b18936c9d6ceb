// Shows that finding sites takes time in proportion to the source. With folders as arguments, it times those.
// Without, it repeats each shape's examples at two sizes: four times the code should take about four times as long.
import { readFolder } from '../src/lab/core/tree/folder.ts';
import { treeOf, under, type Tree } from '../src/lab/core/tree/tree.ts';
import { scopeOf } from '../src/lab/source/host/scope.ts';
import { searchSites } from '../src/lab/source/shape/search.ts';
import { loadShapes, type Shape } from '../src/lab/source/shape/shapes.ts';
import { searchedFiles } from '../src/lab/source/shape/sites.ts';

const REPEATS = 100;
const GROWTH = 4;
const SCOPE = scopeOf({ source: ['**'] });
const isSource = (path: string) => SCOPE.isSource(path);

const LAYOUTS: Record<string, (bodies: string[]) => string> = {
  'many functions': (bodies) =>
    bodies.map((body, index) => `async function f${index}() {\n${body}\n}\n`).join(''),
  'one function': (bodies) => `async function f() {\n${bodies.join('\n')}\n}\n`,
};

/** CPU time, which other work on the machine changes less than it does the clock. */
async function timed(tree: Tree, shapes: Shape[]) {
  const before = process.cpuUsage();
  const sites = await searchSites({ note: () => undefined }, tree, isSource, shapes);
  const { user, system } = process.cpuUsage(before);
  return { sites: sites.length, seconds: (user + system) / 1e6 };
}

async function timeFolders(folders: string[], shapes: Shape[]): Promise<void> {
  const tree: Tree = new Map(
    (await Promise.all(folders.map((folder) => readFolder(folder)))).flatMap((read, index) => [
      ...under(`${index}`, read.tree),
    ]),
  );
  const files = searchedFiles(tree, isSource);
  const megabytes = files.reduce((sum, path) => sum + (tree.get(path)?.bytes.length ?? 0), 0) / 1e6;
  const started = performance.now();
  const { sites, seconds } = await timed(tree, shapes);
  console.log(`${files.length} files, ${megabytes.toFixed(1)} MB, ${sites} sites`);
  console.log(`${((performance.now() - started) / 1000).toFixed(1)} s, ${seconds.toFixed(1)} s of CPU`);
  console.log(`${Math.round(process.resourceUsage().maxRSS / 1024)} MB of memory at most`);
}

async function timeShapes(shapes: Shape[]): Promise<void> {
  const rows = [];
  for (const shape of shapes) {
    for (const [layout, write] of Object.entries(LAYOUTS)) {
      const body = shape.examples.map(({ before }) => before).join('\n');
      const at = (length: number) => {
        const bodies = Array.from({ length }, (_, index) => `${body}\nstep(${index});`);
        return timed(treeOf({ 'a.tsx': write(bodies) }), [shape]);
      };
      const measure = async () => {
        const [small, large] = [await at(REPEATS), await at(GROWTH * REPEATS)];
        const ratio = Number((large.seconds / small.seconds).toFixed(1));
        return { shape: shape.id, layout, sites: large.sites, ms: Math.round(large.seconds * 1000), ratio };
      };
      // A garbage collection can fall into one run, so a high ratio counts only if it comes twice.
      const first = await measure();
      rows.push(first.ratio > 1.5 * GROWTH ? await measure() : first);
    }
  }
  console.table(rows.sort((a, b) => a.ratio - b.ratio));
  console.log(`A ratio near ${GROWTH} is linear, and one near ${GROWTH ** 2} is quadratic.`);
}

const [folders, shapes] = [process.argv.slice(2), await loadShapes([])];
await (folders.length ? timeFolders(folders, shapes) : timeShapes(shapes));
