import { readFile } from 'node:fs/promises';
import { subtree } from '../../core/index.ts';
import { caseOf, HOST_FILE, hostOf, type Host } from '../../source/index.ts';
import { AGENT, contentsFromBundles, GRADER, readArchive } from '../bundle/index.ts';
import type { GradingTask } from '../grade/index.ts';
import { PUBLIC, SECRET } from './places.ts';

const bundle = async (folder: string, name: string) => readArchive(await readFile(`${folder}/${name}`), name);

/** All that an image knows: the host, with the buggy tree as its own. */
export const buggyHost = async (): Promise<Host> =>
  hostOf(subtree(await bundle(PUBLIC, AGENT), 'app'), await readFile(`${PUBLIC}/${HOST_FILE}`), HOST_FILE);

/** Throws unless the grader bundle belongs to the image's app. */
export async function gradedTask(): Promise<GradingTask> {
  const contents = contentsFromBundles(await bundle(PUBLIC, AGENT), await bundle(SECRET, GRADER));
  const host = hostOf(contents.clean, Buffer.from(contents.hostText), HOST_FILE);
  return { host, kase: caseOf(contents.caseFiles, 'case'), contents };
}
