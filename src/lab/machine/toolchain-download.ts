import { mkdir, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import semver from 'semver';
import which from 'which';
import { z } from 'zod';
import { MachineError, messageOf } from '../base/errors.ts';
import { sha256 } from '../base/hash.ts';
import { GET_TIMEOUT_MS, outputOf, type ToolOptions } from './toolchain-store.ts';

/** A range with no lower end, such as `*`, starts here. */
const USUAL_MAJOR = 22;
const Releases = z.array(z.object({ version: z.string() }));

/** Puts a Node that fits the range into an empty folder, and gives its version. */
export async function installNode(folder: string, range: string, options: ToolOptions): Promise<string> {
  const { signal } = options;
  signal.throwIfAborted();
  const major = majorFor(range);
  const conda = ['micromamba', 'mamba', 'conda']
    .map((name) => which.sync(name, { nothrow: true }))
    .find(Boolean);
  const ways: [string, () => Promise<unknown>][] = [
    ['the official download', () => download(folder, range, major, signal)],
  ];
  if (conda)
    ways.unshift([`conda-forge (${basename(conda)})`, () => create(conda, folder, range, major, signal)]);

  const failures: string[] = [];
  for (const [source, get] of ways) {
    options.note(`Getting Node ${major} from ${source}. This happens once.`);
    try {
      await rm(folder, { recursive: true, force: true });
      await get();
      const version = semver.clean(await outputOf(join(folder, 'bin/node'), ['--version'], { signal }));
      if (version && semver.satisfies(version, range)) return version;
      failures.push(`From ${source}: it gave Node ${version}`);
    } catch (error) {
      signal.throwIfAborted();
      const cause = error instanceof Error && error.cause ? ` (${messageOf(error.cause)})` : '';
      failures.push(`From ${source}: ${messageOf(error)}${cause}`);
    }
  }
  throw new MachineError(
    `This host needs Node ${range}, which is not installed and could not be fetched. Install Node ${major} ` +
      `(on PATH, or with nvm, fnm, Volta, asdf or mise), or point NODEJS_ORG_MIRROR at a mirror.\n` +
      failures.join('\n'),
  );
}

/** The lowest even major that fits, since only those get long support; failing that, the lowest. */
export function majorFor(range: string): number {
  const fitting = [...Array(200).keys()].filter((major) => semver.intersects(range, `${major}.x`));
  const even = fitting.filter((major) => major > 0 && major % 2 === 0);
  const usual = fitting[0] === 0 ? even.findLast((major) => major <= USUAL_MAJOR) : undefined;
  const major = usual ?? even[0] ?? fitting[0];
  if (major !== undefined) return major;
  throw new MachineError(`No Node fits "${range}". Correct node in the host file.`);
}

function create(conda: string, folder: string, range: string, major: number, signal: AbortSignal) {
  const bounds = semver
    .toComparators(range)
    .find((set) => semver.intersects(set.join(' '), `${major}.x`))
    ?.filter(Boolean)
    .map((bound) => bound.replace(/-.*/, '').replace(/^(?=\d)/, '=='));
  const spec = `nodejs${[`>=${major}`, `<${major + 1}`, ...(bounds ?? [])].join(',')}`;
  const args = ['create', '--yes', '--quiet', '--prefix', folder, '--override-channels', '-c', 'conda-forge'];
  return outputOf(conda, [...args, spec], { signal });
}

async function download(folder: string, range: string, major: number, signal: AbortSignal): Promise<void> {
  const mirror = (process.env.NODEJS_ORG_MIRROR || 'https://nodejs.org/dist').replace(/\/+$/, '');
  const get = async (path: string) => {
    const reply = await fetch(`${mirror}/${path}`, {
      signal: AbortSignal.any([signal, AbortSignal.timeout(GET_TIMEOUT_MS)]),
    });
    if (!reply.ok) throw new Error(`${path} answered ${reply.status}`);
    return Buffer.from(await reply.arrayBuffer());
  };
  const releases = Releases.safeParse(JSON.parse((await get('index.json')).toString())).data ?? [];
  const ofMajor = releases.map(({ version }) => version).filter((each) => semver.satisfies(each, `${major}`));
  const version = semver.maxSatisfying(ofMajor, range);
  if (!version) throw new Error('index.json lists no release that fits');

  const name = `node-${version}-${process.platform}-${process.arch}.tar.gz`;
  const sums = (await get(`${version}/SHASUMS256.txt`)).toString().split(/\r?\n/);
  const archive = await get(`${version}/${name}`);
  if (!sums.includes(`${sha256(archive)}  ${name}`)) throw new Error(`${name} does not match its checksum`);
  await mkdir(folder);
  await writeFile(join(folder, name), archive);
  await outputOf('tar', ['-xzf', name, '--strip-components=1', '--no-same-owner'], { cwd: folder, signal });
  await rm(join(folder, name));
}
