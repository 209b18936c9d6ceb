// The sources from which Node and Python are downloaded.
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import semver from 'semver';
import which from 'which';
import { z } from 'zod';
import { messageOf } from '../util/errors.ts';
import { sha256 } from '../util/hash.ts';
import { NoSuchRelease, type RuntimeSource } from './runtime.ts';
import { GET_TIMEOUT_MS, runForOutput } from './store.ts';
import type { Language } from './versions.ts';

/** The timeout for small files such as the index, so that an unreachable source is noticed quickly. */
const SMALL_FILE_TIMEOUT_MS = 15_000;
const Releases = z.array(z.object({ version: z.string() }));
/** Matches the error that mamba and conda print when the channel lacks a version. */
const NOT_IN_CHANNEL = /does not exist|Could not solve|PackagesNotFound|use the search bar/i;
/** By default, conda and mamba try an unreachable channel for minutes. */
const CONDA_TIMEOUTS = Object.fromEntries(
  ['CONDA', 'MAMBA'].flatMap((prefix) => [
    [`${prefix}_REMOTE_CONNECT_TIMEOUT_SECS`, '8'],
    [`${prefix}_REMOTE_MAX_RETRIES`, '1'],
  ]),
) as Record<string, string>;

export const findConda = (): string | undefined =>
  ['micromamba', 'mamba', 'conda'].map((program) => which.sync(program, { nothrow: true })).find(Boolean) ??
  undefined;

/** Installs one of conda-forge's packages, with the folder as its prefix. */
export async function condaCreate(
  conda: string,
  folder: string,
  spec: string,
  signal: AbortSignal,
): Promise<void> {
  // With --quiet, micromamba does not say why it failed.
  const args = ['create', '--yes', '--prefix', folder, '--override-channels', '-c', 'conda-forge', spec];
  await runForOutput(conda, args, { signal, env: { ...CONDA_TIMEOUTS, ...process.env } });
}

/** Returns conda-forge as a source for a language, if micromamba, mamba or conda is installed. */
export function condaForge(language: Language, name: string): RuntimeSource[] {
  const conda = findConda();
  if (!conda) return [];

  const fetch: RuntimeSource['fetch'] = async (folder, range, line, signal) => {
    const bounds = semver
      .toComparators(range)
      .find((set) => semver.intersects(set.join(' '), language.lineName(line)))
      ?.filter(Boolean)
      .map((bound) => bound.replace(/-.*/, '').replace(/^(?=\d)/, '=='));
    const inLine = [`>=${language.lineName(line)}`, `<${language.lineName(line + 1)}`];
    const spec = `${name}${[...inLine, ...(bounds ?? [])].join(',')}`;
    try {
      await condaCreate(conda, folder, spec, signal);
    } catch (error) {
      throw NOT_IN_CHANNEL.test(messageOf(error)) ? new NoSuchRelease('it has no such release') : error;
    }
  };
  return [{ name: `conda-forge (${basename(conda)})`, fetch }];
}

export const officialNode: RuntimeSource = {
  name: 'the official download',
  async fetch(folder, range, major, signal) {
    const mirror = (process.env.NODEJS_ORG_MIRROR || 'https://nodejs.org/dist').replace(/\/+$/, '');
    const get = async (path: string, limitMs = SMALL_FILE_TIMEOUT_MS) => {
      const reply = await fetch(`${mirror}/${path}`, {
        signal: AbortSignal.any([signal, AbortSignal.timeout(limitMs)]),
      });
      if (!reply.ok) throw new Error(`${path} answered ${reply.status}`);
      return Buffer.from(await reply.arrayBuffer());
    };
    const releases = Releases.safeParse(JSON.parse((await get('index.json')).toString())).data ?? [];
    const ofMajor = releases.map(({ version }) => version).filter((each) => semver.major(each) === major);
    const version = semver.maxSatisfying(ofMajor, range);
    if (!version) throw new NoSuchRelease('index.json lists no release that fits');

    const name = `node-${version}-${process.platform}-${process.arch}.tar.gz`;
    const sums = (await get(`${version}/SHASUMS256.txt`)).toString().split(/\r?\n/);
    const archive = await get(`${version}/${name}`, GET_TIMEOUT_MS);
    if (!sums.includes(`${sha256(archive)}  ${name}`)) throw new Error(`${name} does not match its checksum`);
    await mkdir(folder);
    await writeFile(join(folder, name), archive);
    await runForOutput('tar', ['-xzf', name, '--strip-components=1', '--no-same-owner'], {
      cwd: folder,
      signal,
    });
    await rm(join(folder, name));
  },
};
