import { posix } from 'node:path';
import { inFolder, under, withLease } from '../../core/index.ts';
import { isVendored, type Host } from '../../source/index.ts';
import { CopyFailure, inPhase, withApp, type CopyBench } from './bench.ts';
import { commandOptions, runStep } from './commands.ts';
import { installKeys, widestScope } from './install-keys.ts';
import { lentPackages } from './lend.ts';
import { appPackages } from './manifests.ts';
import { filesReadBy } from './reads.ts';
import { recordInstallInputs } from './regenerate.ts';
import { unreachableServices } from './variables.ts';

/** Shorter files are equal by chance: an empty `__init__.py`, a one-line `index.js`. */
const MIN_DISTINCTIVE_BYTES = 80;

/** The layer that holds what the host's install adds, and none of the app. It is made once, across processes too. */
export async function installedLayer(bench: CopyBench, copy: string): Promise<string> {
  return (await findOrInstall(bench, copy)).layer;
}

interface Installed {
  layer: string;
  isGeneral: boolean;
}

function findOrInstall(bench: CopyBench, copy: string): Promise<Installed> {
  const { backend, host, job } = bench;
  const { general, specific } = installKeys(host, backend.fingerprint);
  const layerOfKind = (isGeneral: boolean) => ({ layer: isGeneral ? general : specific, isGeneral });
  return withLease([inFolder(job.store.dir, `layer ${general}`)], job.signal, async () => {
    const [hasGeneral, hasSpecific] = [await backend.hasLayer(general), await backend.hasLayer(specific)];
    if (!hasGeneral && !hasSpecific) return install(bench, copy, layerOfKind);
    if (host.file.install) job.emit({ type: 'reused', copy, phase: 'install', from: 'cache' });
    return layerOfKind(hasGeneral);
  });
}

/** Thrown to refuse an install's layer under the general key, because it depends on the app's source. */
class HoldsAppFiles extends Error {}

async function install(
  bench: CopyBench,
  copy: string,
  layerOfKind: (isGeneral: boolean) => Installed,
): Promise<Installed> {
  const { backend, host, job } = bench;
  const lent = await lentPackages(host);
  const network = !lent && !!host.file.install;
  const installer = network ? await backend.installer?.() : undefined;
  if (installer) {
    const from = await findOrInstall({ ...bench, backend: installer.backend }, copy);
    await installer.copyIn(from.layer, layerOfKind(from.isGeneral).layer);
    job.emit({ type: 'reused', copy, phase: 'install', from: "lab's machine" });
    return layerOfKind(from.isGeneral);
  }

  const general = layerOfKind(true);
  return withApp(bench, { family: general.layer, network }, async (sandbox) => {
    if (lent) {
      await inPhase(bench, { copy, phase: 'install' }, () => sandbox.put(under('app', lent)));
      job.emit({ type: 'reused', copy, phase: 'install', from: 'lab' });
    }
    if (!network) return sandbox.keep(general.layer).then(() => general);
    const files = under('app', host.tree);
    await sandbox.put(files);
    const options = commandOptions(bench, unreachableServices(host.file), '');
    const read = await filesReadBy(bench, sandbox, () => runStep(bench, copy, sandbox, 'install', options));
    await recordInstallInputs(host, sandbox, read);
    const omit = [...files.keys()];
    // An exported task installs the buggy tree, and grades with the clean tree as its host. Both must give the same key.
    const readsSource = [...(read ?? [])].some((path) => host.tree.has(path) && host.scope.isSource(path));
    try {
      const widest = { ...host, scope: widestScope };
      await sandbox.keep(general.layer, {
        omit,
        check(added) {
          if (readsSource || copiedSource(widest, added, read) || compiledSource(widest, added).length)
            throw new HoldsAppFiles();
          return [];
        },
      });
      return general;
    } catch (error) {
      if (!(error instanceof HoldsAppFiles)) throw error;
      await sandbox.keep(layerOfKind(false).layer, { omit, check: (added) => staleFiles(host, added, read) });
      return layerOfKind(false);
    }
  });
}

/** Returns the files that an install compiled from the source, which each tree's build must remake. Throws if none can. */
function staleFiles(host: Host, added: Map<string, string>, read?: Set<string>): string[] {
  const copied = copiedSource(host, added, read);
  if (copied) {
    throw new CopyFailure(
      'install_failed',
      `The install copies ${copied.original} to ${copied.path.replace(/^app\//, '')}, so every copy would run the clean code. ` +
        'Install only dependencies there, link local packages (`link:` or a workspace), and move the rest to `build`; if the file is a library, take it out of `source`.',
    );
  }
  const compiled = compiledSource(host, added);
  const [first] = compiled;
  if (!first) return [];
  if (!host.file.build) {
    throw new CopyFailure(
      'install_failed',
      `The install compiles ${first.original} to ${first.path.replace(/^app\//, '')}, so every copy would run the clean code. Give that step as \`build\` too.`,
    );
  }
  return [
    ...compiled.map(({ path }) => path),
    ...filesOutsidePackages(added).filter((path) => path.endsWith('.tsbuildinfo')),
  ];
}

/** A file that the install made from one of the app's. */
interface DerivedFile {
  original: string;
  path: string;
}

/** An install that copies the app's source would make every copy run the clean code. */
function copiedSource(host: Host, added: Map<string, string>, read?: Set<string>): DerivedFile | undefined {
  return copiedPackage(host, added) ?? copiedFile(host, added, read);
}

/** A package of the app's that is installed as files or as an archive, not as a link: under any name, compiled or not. */
function copiedPackage({ tree, scope }: Host, added: Map<string, string>): DerivedFile | undefined {
  const packages = appPackages(tree);
  const local = packages.flatMap(({ dir, dependencies }) =>
    Object.entries(dependencies).flatMap(([name, spec]) => {
      const folder = /^(?:file:|(?=\.\.?\/))(.*)/.exec(spec)?.[1];
      return folder ? [{ name, dir: posix.join(dir, folder).replace(/\/$/, '') }] : [];
    }),
  );
  const installed = [...added].filter(([path]) =>
    /\/node_modules\/.*\/package\.json$|\/\.yarn\/.*\.zip$/.test(path),
  );
  for (const { dir, hash, name } of packages) {
    const names = local.flatMap((each) => (each.dir === dir ? each.name : []));
    const isCopy = ([path, own]: [string, string]) =>
      (own === hash && path.endsWith(`/node_modules/${name}/package.json`)) ||
      names.some(
        (each) =>
          path.endsWith(`/node_modules/${each}/package.json`) ||
          path.includes(`/${each.replace('/', '-')}-file-`),
      );
    const [path] = installed.find(isCopy) ?? [];
    const original =
      path &&
      [...tree.keys()].find(
        (each) => `/${each}`.startsWith(posix.join('/', dir, '/')) && scope.isSource(each),
      );
    if (original) return { original, path: path.replace(/\/package\.json$/, '') };
  }
  return undefined;
}

function copiedFile(host: Host, added: Map<string, string>, read?: Set<string>): DerivedFile | undefined {
  const source = [...host.tree].filter(
    ([path, file]) => host.scope.isSource(path) && file.bytes.length >= MIN_DISTINCTIVE_BYTES,
  );
  const tail = (path: string) => path.split('/').slice(-2).join('/');
  const byContent = new Map(source.map(([path, file]) => [`${file.hash} ${posix.basename(path)}`, path]));
  for (const [path, hash] of added) {
    const original = byContent.get(`${hash} ${posix.basename(path)}`);
    if (!original) continue;
    // A library that the app keeps a copy of, as public/jquery.js, lies in another folder of its package.
    // No install reads that copy.
    const isLibrary = (!tail(path).endsWith(tail(original)) && !read?.has(original)) || isVendored(original);
    if (isLibrary && /(node_modules|site-packages)\/.*\//.test(path)) continue;
    return { original, path };
  }
  return undefined;
}

const filesOutsidePackages = (added: Map<string, string>): string[] =>
  [...added.keys()].filter((path) => !/\/(node_modules|site-packages|vendor|\.yarn)\//.test(path));

/** An install that compiles the source, as src/app.ts to dist/app.js, would also make every copy run the clean code. */
function compiledSource(host: Host, added: Map<string, string>): DerivedFile[] {
  const stem = (path: string) => /([^/]+?)(\.d)?\.[cm]?[jt]sx?(\.map)?$/.exec(path)?.[1];
  const sources = new Map(
    [...host.tree.keys()].filter((path) => host.scope.isSource(path)).map((path) => [stem(path), path]),
  );
  return filesOutsidePackages(added).flatMap((path) => {
    const original = /\/(dist|build|lib|out)\//.test(path) && stem(path) && sources.get(stem(path));
    return original ? { original, path } : [];
  });
}
