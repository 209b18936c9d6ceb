import { posix } from 'node:path';
import { keyOf } from '../base/hash.ts';
import { HOST_FILE } from '../host/host.ts';
import { isVendored } from '../host/scope.ts';
import { withLease } from '../machine/lease.ts';
import { filterTree, treeId, under } from '../tree/tree.ts';
import { CopyFailure, inPhase, withApp, type Bench } from './bench.ts';
import { commandOptions, runStep } from './commands.ts';
import { lentPackages } from './lend.ts';

/** Shorter files are equal by chance: an empty `__init__.py`, a one-line `index.js`. */
const DISTINCTIVE_BYTES = 80;

/** The layer that holds what the host's install adds, and none of the app. It is made once, across processes too. */
export async function installedLayer(bench: Bench, copy: string): Promise<string> {
  const { backend, host, job } = bench;
  // Lock files, manifests and whatever else an install might read: all but source, tests and docs.
  const inputs = filterTree(
    host.tree,
    (path) =>
      !host.scope.isSource(path) && !host.scope.isTest(path) && !/\.md$/i.test(path) && path !== HOST_FILE,
  );
  const layer = keyOf('install', backend.fingerprint, host.file.install, host.file.env, treeId(inputs));
  await withLease([`layer ${layer}`], job.signal, async () => {
    if (!(await backend.hasLayer(layer))) await install(bench, copy, layer);
    else if (host.file.install) job.emit({ type: 'reused', copy, phase: 'install', from: 'cache' });
  });
  return layer;
}

async function install(bench: Bench, copy: string, layer: string): Promise<void> {
  const { backend, host, job } = bench;
  const lent = await lentPackages(host);
  const network = !lent && !!host.file.install;
  const outside = network ? await backend.installer?.() : undefined;
  if (outside) {
    await outside.copyIn(await installedLayer({ ...bench, backend: outside.backend }, copy), layer);
    return job.emit({ type: 'reused', copy, phase: 'install', from: "lab's machine" });
  }

  await withApp(bench, { family: layer, network }, async (sandbox) => {
    if (lent) {
      await inPhase(bench, { copy, phase: 'install' }, () => sandbox.put(under('app', lent)));
      job.emit({ type: 'reused', copy, phase: 'install', from: 'lab' });
    }
    if (!network) return sandbox.keep(layer);
    const files = under('app', host.tree);
    await sandbox.put(files);
    await runStep(bench, copy, sandbox, 'install', commandOptions(bench, {}, ''));
    await sandbox.keep(layer, {
      omit: [...files.keys()],
      check: (added) => {
        refuseCopiedSource(bench, added);
        return compiledSource(bench, added);
      },
    });
  });
}

/** An install that copies the app's source would make every copy run the clean code. */
function refuseCopiedSource({ host }: Bench, added: Map<string, string>): void {
  const source = [...host.tree].filter(
    ([path, file]) => host.scope.isSource(path) && file.bytes.length >= DISTINCTIVE_BYTES,
  );
  const tail = (path: string) => path.split('/').slice(-2).join('/');
  const byContent = new Map(source.map(([path, file]) => [`${file.hash} ${posix.basename(path)}`, path]));
  for (const [path, hash] of added) {
    const original = byContent.get(`${hash} ${posix.basename(path)}`);
    if (!original) continue;
    // A library that the app keeps a copy of, as public/jquery.js, lies in another folder of its package.
    const isLibrary = !tail(path).endsWith(tail(original)) || isVendored(original);
    if (isLibrary && /(node_modules|site-packages)\/.*\//.test(path)) continue;
    throw new CopyFailure(
      'install_failed',
      `The install copies ${original} to ${path.replace(/^app\//, '')}, so every copy would run the clean code. ` +
        'Install only dependencies there and move the rest to `build`; if the file is a library, take it out of `source`.',
    );
  }
}

/** So would one that compiles it, as src/app.ts to dist/app.js. If there is a build, each tree must make these anew. */
function compiledSource({ host }: Bench, added: Map<string, string>): string[] {
  const stem = (path: string) => /([^/]+?)(\.d)?\.[cm]?[jt]sx?(\.map)?$/.exec(path)?.[1];
  const sources = new Map(
    [...host.tree.keys()].filter((path) => host.scope.isSource(path)).map((path) => [stem(path), path]),
  );
  const own = [...added.keys()].filter(
    (path) => !/\/(node_modules|site-packages|vendor|\.yarn)\//.test(path),
  );
  const compiled = own.filter(
    (path) => /\/(dist|build|lib|out)\//.test(path) && stem(path) && sources.has(stem(path)),
  );
  const [first] = compiled;
  if (!first) return [];
  if (host.file.build) return [...compiled, ...own.filter((path) => path.endsWith('.tsbuildinfo'))];
  throw new CopyFailure(
    'install_failed',
    `The install compiles ${sources.get(stem(first))} to ${first.replace(/^app\//, '')}, so every copy would run the clean code. Give that step as \`build\` too.`,
  );
}
