import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { diffLines } from 'diff';
import { z } from 'zod';
import { text } from '../../../contract/fields.ts';
import {
  WalkSettings,
  type Decision,
  type MarkedSource,
  type WalkedCase,
} from '../../../contract/walk-views.ts';
import { UNCONFIRMED } from '../../authoring/index.ts';
import {
  caseFoldersOfWalk,
  decide,
  decisionOn,
  decodeText,
  droppedFolder,
  InputError,
  LIMITS,
  messageOf,
  parseYaml,
  readJob,
  readLimited,
  writeAtomic,
  type Lab,
} from '../../core/index.ts';
import {
  applyTextEdits,
  CASE_FILE,
  casePlace,
  findHost,
  findSites,
  hostOfCase,
  loadShapes,
  shapesFolder,
  type Host,
} from '../../source/index.ts';

const Heading = z.object({ title: text, expected_because: text.default('') });

const settingsFile = (lab: Lab, job: string) => join(lab.dir, 'walks', `${basename(job)}.json`);

async function readWalkedCase(lab: Lab, dir: string): Promise<WalkedCase> {
  const decision = decisionOn(lab, dir);
  const at = decision === 'dropped' ? droppedFolder(lab, dir) : dir;
  const read = (name: string) => readLimited(join(at, name), LIMITS.yamlBytes);
  // case.yaml may have been edited since the walk, and be invalid.
  const { title, expected_because } = await read(CASE_FILE)
    .then((bytes) => parseYaml(bytes, CASE_FILE, Heading))
    .catch(() => ({ title: basename(dir), expected_because: '' }));
  return {
    dir,
    at: existsSync(at) ? at : null,
    decision,
    title,
    expectedBecause: expected_because,
    unconfirmed: !expected_because || expected_because.includes(UNCONFIRMED),
    report: await read('report.md').then(decodeText, messageOf),
    bug: await read('bug.patch').then(decodeText, messageOf),
  };
}

/** The CLI may have walked a folder that is no added host. The walk's cases then name that folder. */
async function hostOfWalk(lab: Lab, job: string): Promise<Host> {
  const { subject } = await readJob(lab, job);
  const dir = (await caseFoldersOfWalk(lab, job)).find((each) => existsSync(each));
  const host = (await findHost(lab, subject)) ?? (dir && (await hostOfCase(lab, casePlace(lab, dir))));
  if (!host) throw new InputError(`${subject} is not an added host. Add its folder under Hosts.`);
  return host;
}

/** A source file of a walk's host, with what each site in it would become. */
export async function readWalkSource(lab: Lab, job: string, file: string): Promise<MarkedSource> {
  const { tree } = await hostOfWalk(lab, job);
  const bytes = tree.get(file)?.bytes;
  if (!bytes) throw new InputError(`The host no longer has ${file}. Walk it again.`);
  const clean = bytes.toString();
  const shapes = await loadShapes([shapesFolder(lab.dir)]);
  const sites: MarkedSource['sites'] = {};
  for (const site of findSites(tree, (path) => path === file, shapes)) {
    const written = diffLines(clean, applyTextEdits(clean, { ...site, text: site.wrong })).filter(
      ({ added }) => added,
    );
    sites[site.id] = {
      summary: shapes.find(({ id }) => id === site.shape)?.summary ?? '',
      becomes: written.map(({ value }) => value.trim()).join('\n'),
    };
  }
  return { text: decodeText(bytes), sites };
}

/** Keeps the settings that a walk was started with, so that it can be started again. */
export const saveWalkSettings = (lab: Lab, job: string, settings: WalkSettings): Promise<void> =>
  writeAtomic(settingsFile(lab, job), JSON.stringify(settings));

export const readWalkSettings = (lab: Lab, job: string): Promise<WalkSettings | null> =>
  readFile(settingsFile(lab, job), 'utf8').then(
    (saved) => WalkSettings.parse(JSON.parse(saved)),
    () => null,
  );

export async function listWalkedCases(lab: Lab, job: string): Promise<WalkedCase[]> {
  const cases = [];
  for (const dir of await caseFoldersOfWalk(lab, job)) cases.push(await readWalkedCase(lab, dir));
  return cases;
}

/** Keeps or drops one of the cases that a walk made. Any other folder is refused. */
export async function decideWalkedCase(
  lab: Lab,
  job: string,
  dir: string,
  decision: Decision,
): Promise<void> {
  if (!(await caseFoldersOfWalk(lab, job)).includes(dir))
    throw new InputError(`This walk made no case in ${dir}.`);
  await decide(lab, dir, decision);
}
