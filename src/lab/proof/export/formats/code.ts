// Bugwalk is on no registry, so a task carries the part of it that grades.
import { readdir } from 'node:fs/promises';
import {
  builtModules,
  packageNameIn,
  packagePath,
  packagesTree,
  treeFile,
  VERSION,
  type Tree,
} from '../../../core/index.ts';
import { lentPackages, MAIL_PACKAGES, SANDBOX_AGENT } from '../../../engine/index.ts';
import type { Host } from '../../../source/index.ts';
import { packArchive } from '../../bundle/index.ts';
import { MAIN, SERVICE_STARTER } from '../../verifier/index.ts';

/** The verifier with all that it imports, and the packages that the lab would lend this host, as a .tar.gz. */
export async function codeArchive(host: Host): Promise<Buffer> {
  const code = await verifierTree();
  const packageOf = (path: string) => packageNameIn(path.replace('node_modules/', ''));
  const lent = [...((await lentPackages(host)) ?? [])].filter(
    ([path]) => packageOf(path) !== '.bin' && !code.has(`node_modules/${packageOf(path)}/package.json`),
  );
  return packArchive(new Map([...code, ...lent]));
}

export async function verifierTree(): Promise<Tree> {
  const manifest = { name: 'bugwalk', version: VERSION, type: 'module' };
  const runners = (await readdir(packagePath('dist/runner'))).map((name) => `dist/runner/${name}`);
  const { files, packages } = await builtModules([MAIN, SANDBOX_AGENT, SERVICE_STARTER, ...runners]);
  return new Map([
    ['package.json', treeFile(`${JSON.stringify(manifest)}\n`)],
    ...[...files].map(([path, bytes]) => [path, treeFile(bytes)] as const),
    ...(await packagesTree([...new Set(['@playwright/test', ...MAIL_PACKAGES, ...packages])])),
  ]);
}
