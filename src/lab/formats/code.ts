// Bugwalk is on no registry, so a task carries the part of it that grades.
import { readdir, readFile } from 'node:fs/promises';
import { posix } from 'node:path';
import { packagePath, VERSION } from '../base/package.ts';
import { packArchive } from '../bundle/archive.ts';
import { lentPackages } from '../copy/lend.ts';
import { MAIL_PACKAGES } from '../copy/services/smtp.ts';
import type { Host } from '../host/host.ts';
import { packagesTree } from '../tree/packages.ts';
import { treeFile, type Tree } from '../tree/tree.ts';
import { MAIN, SANDBOX_AGENT, SERVICE_STARTER } from '../verifier/places.ts';

/** A static import, as the compiler writes it. What is loaded with `import()` stays behind. */
const IMPORT = /^(?:import|export) (?:.* from )?['"](.+)['"];$/gm;
const PACKAGE = /^(@[^/]+\/)?[^/]+/;

/** The verifier with all that it imports, and the packages that the lab would lend this host, as a .tar.gz. */
export async function codeArchive(host: Host): Promise<Buffer> {
  const code = await verifierTree();
  const packageOf = (path: string) => PACKAGE.exec(path.replace('node_modules/', ''))?.[0] ?? '';
  const lent = [...((await lentPackages(host)) ?? [])].filter(
    ([path]) => packageOf(path) !== '.bin' && !code.has(`node_modules/${packageOf(path)}/package.json`),
  );
  return packArchive(new Map([...code, ...lent]));
}

export async function verifierTree(): Promise<Tree> {
  const manifest = { name: 'bugwalk', version: VERSION, type: 'module' };
  const files = new Map([['package.json', treeFile(`${JSON.stringify(manifest)}\n`)]]);
  const runners = (await readdir(packagePath('dist/runner'))).map((name) => `dist/runner/${name}`);
  const packages = new Set(['@playwright/test', ...MAIL_PACKAGES]);
  // A set's loop also visits what is added on the way.
  const modules = new Set([MAIN, SANDBOX_AGENT, SERVICE_STARTER, ...runners]);
  for (const path of modules) {
    const bytes = await readFile(packagePath(path));
    files.set(path, treeFile(bytes));
    for (const [, name = ''] of bytes.toString().matchAll(IMPORT)) {
      if (name.startsWith('.')) modules.add(posix.join(posix.dirname(path), name));
      else if (!name.startsWith('node:')) packages.add(PACKAGE.exec(name)?.[0] ?? name);
    }
  }
  return new Map([...files, ...(await packagesTree([...packages]))]);
}
