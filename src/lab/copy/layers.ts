import { posix } from 'node:path';
import { randomId } from '../base/files.ts';
import { keyOf } from '../base/hash.ts';
import { HOST_FILE } from '../host/host.ts';
import { withLease } from '../machine/lease.ts';
import type { AppOptions, AppSandbox } from '../sandbox/sandbox.ts';
import { filterTree, treeId, under, type Tree } from '../tree/tree.ts';
import { CopyFailure, inPhase, type Bench } from './bench.ts';
import { commandOptions, runStep } from './commands.ts';
import { lentPackages } from './lend.ts';
import { startPostgres } from './postgres.ts';

/** Shorter files are equal by chance: an empty `__init__.py`, a one-line `index.js`. */
const DISTINCTIVE_BYTES = 80;

/** The layer that holds the tree, installed and built. Each install and build runs once, across processes too. */
export async function builtLayer(
  bench: Bench,
  copy: string,
  tree: Tree,
): Promise<Required<Omit<AppOptions, 'network'>>> {
  const { backend, host, job } = bench;
  const { install, build, dir, env, services } = host.file;
  // Lock files, manifests and whatever else an install might read: all but source, tests and docs.
  const inputs = filterTree(
    host.tree,
    (path) =>
      !host.scope.isSource(path) && !host.scope.isTest(path) && !/\.md$/i.test(path) && path !== HOST_FILE,
  );
  const family = keyOf('install', backend.fingerprint, install, env, treeId(inputs));
  const layer = keyOf('build', family, build, dir, services, treeId(tree), bench.cold && randomId());

  async function once(key: string, phase: 'install' | 'build', make: () => Promise<void>): Promise<void> {
    await withLease([`layer ${key}`], job.signal, async () => {
      if (!(await backend.hasLayer(key))) await make();
      else if (host.file[phase]) job.emit({ type: 'reused', copy, phase, from: 'cache' });
    });
  }

  await once(family, 'install', () =>
    using(bench, { family, network: true }, (box) => installIn(box, bench, copy, family)),
  );
  await once(layer, 'build', () =>
    using(bench, { family, layer: family }, (box) => buildIn(box, bench, copy, tree, layer)),
  );
  return { family, layer };
}

async function using(
  { backend }: Bench,
  options: AppOptions,
  work: (sandbox: AppSandbox) => Promise<void>,
): Promise<void> {
  const sandbox = await backend.openApp(options);
  await work(sandbox).finally(() => sandbox.destroy());
}

/** Installs on the clean tree, and keeps only what the install added. */
async function installIn(sandbox: AppSandbox, bench: Bench, copy: string, layer: string): Promise<void> {
  const { host, job } = bench;
  const files = under('app', host.tree);
  const lent = await lentPackages(host);
  if (lent) {
    await inPhase(bench, { copy, phase: 'install' }, () => sandbox.put(under('app', lent)));
    job.emit({ type: 'reused', copy, phase: 'install', from: 'lab' });
  } else if (host.file.install) {
    await sandbox.put(files);
    await runStep(bench, copy, sandbox, 'install', commandOptions(bench, {}, ''));
  }
  await sandbox.keep(layer, { omit: [...files.keys()], check: (added) => refuseCopiedSource(bench, added) });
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
    // A library that the app keeps a copy of, as public/jquery.js, lies in another folder of its package.
    if (!original || (/node_modules|site-packages/.test(path) && !tail(path).endsWith(tail(original))))
      continue;
    throw new CopyFailure(
      'install_failed',
      `The install copies ${original} to ${path.replace(/^app\//, '')}, so every copy would run the clean code. ` +
        'Install only dependencies there and move the rest to `build`; if the file is a library, take it out of `source`.',
    );
  }
}

async function buildIn(
  sandbox: AppSandbox,
  bench: Bench,
  copy: string,
  tree: Tree,
  layer: string,
): Promise<void> {
  await sandbox.put(under('app', tree));
  const { build, services } = bench.host.file;
  if (build && services?.includes('postgres')) {
    // Some builds check or read the database.
    const ports = await bench.backend.holdPorts({ others: [] }, bench.job.signal);
    try {
      const postgres = await startPostgres(bench, sandbox, ports.postgres);
      await runStep(bench, copy, sandbox, 'build', commandOptions(bench, postgres.env)).finally(() =>
        postgres.stop(),
      );
    } finally {
      ports.release();
    }
  } else {
    await runStep(bench, copy, sandbox, 'build', commandOptions(bench, {}));
  }
  await sandbox.keep(layer);
}
