import { existsSync } from 'node:fs';
import { mkdir, realpath } from 'node:fs/promises';
import { join, relative } from 'node:path';
import picomatch from 'picomatch';
import type { ModelBudget } from '../../../contract/evidence.ts';
import { DROPS, type Drop } from '../../../contract/funnel.ts';
import type { Traffic, Walk } from '../../../contract/walk.ts';
import { findModel } from '../../agents/index.ts';
import {
  InputError,
  keyOf,
  LIMITS,
  MachineError,
  messageOf,
  plural,
  readLimited,
  requireWritable,
  runResumableJob,
  stopOrFailure,
  Stopped,
  withSoleUse,
  type Lab,
  type RunningJob,
  type Work,
} from '../../core/index.ts';
import {
  chooseSandbox,
  mutantCopies,
  prepareBench,
  RunFailure,
  switched,
  type RunOptions,
} from '../../engine/index.ts';
import {
  findHost,
  GitHistory,
  listHosts,
  loadShapes,
  readTrafficFile,
  scriptsOf,
  searchSites,
  shapesFolder,
  strykerSites,
  unknownHost,
  type Host,
} from '../../source/index.ts';
import { Candidates } from './candidates.ts';
import { makeCases } from './cases.ts';
import { modelReader } from './intent/model-reader.ts';
import { survey } from './survey.ts';

/** A model only looks for a case's intent where the walk finds no evidence by itself. */
export interface WalkOptions extends RunOptions, ModelBudget {
  /** With 0, the walk only lists the suite's blind spots. */
  count: number;
  out: string;
  seed?: string;
  /** Globs of the files to plant in. */
  only?: string[];
  /** Files of HAR, curl lines or OpenAPI. */
  traffic?: string[];
  /** Stryker's JSON report. */
  stryker?: string;
  combine?: boolean;
}

/** It is no hash, so that the folder in it is rewritten when the workspace moves. */
export const walkKey = (host: string, seed: string, out: string): string => JSON.stringify([host, seed, out]);

/** Turns a host into qualified cases, with no model. */
export async function walk(lab: Lab, reference: string, options: WalkOptions): Promise<Walk> {
  const { count, seed = '1', jobs, only } = options;
  const host = await findHost(lab, reference);
  if (!host) throw new InputError(await unknownHost(lab, reference));
  const isChosen = only ? picomatch(only, { dot: true }) : () => true;
  const isSource = (path: string) => host.scope.isSource(path) && isChosen(path);
  if (![...host.tree.keys()].some(isSource))
    throw new InputError(`--only matches no file of the host's source (${host.file.source.join(', ')}).`);

  const shapes = await loadShapes([shapesFolder(lab.dir)]);
  const report = options.stryker && (await readLimited(options.stryker, LIMITS.reportBytes));
  const mutants = report ? strykerSites(host.tree, isSource, report, options.stryker ?? '') : [];
  const leftOut: string[] = [];
  const files = (options.traffic ?? []).map((path) => readTrafficFile(path, (text) => leftOut.push(text)));
  const userTraffic = (await Promise.all(files)).flatMap(scriptsOf);
  const model = options.model === undefined ? undefined : await findModel(lab, options.model);
  const out = await prepareOutFolder(options.out);
  const sandbox = await chooseSandbox(options.sandbox, { trusted: true });
  const bugsPerCase = options.combine ? 2 : 1;

  const run = async (job: RunningJob): Promise<Walk> => {
    leftOut.forEach(job.warn);
    const candidates = new Candidates(job);
    let traffic: Traffic | undefined;

    async function work(host: Host): Promise<void> {
      const sites = [...(await searchSites(job, host.tree, isSource, shapes)), ...mutants];
      candidates.update(sites, () => ({}));
      if (!sites.length) return;
      const bench = await prepareBench(job, host, sandbox, { jobs });
      const tree = switched(host.tree, sites);
      const sitesKey = keyOf(host.id, bench.backend.fingerprint, bench.baseline);
      const keys = { sites: sitesKey, cases: keyOf(sitesKey, seed, out, userTraffic, !!options.combine) };
      job.emit({ type: 'walk_planned', host: host.id, count, seed, out, keys });
      const screened = await candidates.reuseScreening(sites, keys.sites);
      await candidates.resumeDrops(sites, keys.cases);
      await candidates.resumeCases(bugsPerCase, isSource);
      if (screened) job.note(`An earlier walk has screened ${plural(screened, 'site')}.`);

      const context = {
        bench,
        withMutantCopy: mutantCopies(bench, tree, jobs),
        sites,
        candidates,
        seed,
        jobs,
      };
      const explored = await survey(context, { given: userTraffic, mayDefer: count > 0 });
      traffic = explored.traffic;

      const named = (await findHost(lab, host.file.name, out))?.id === host.id;
      const hostName = named ? host.file.name : relative(join(out, 'case'), await realpath(reference));
      await makeCases({
        ...context,
        lab,
        sandbox,
        explored,
        shapes,
        host: hostName,
        history: await historyOf(lab, reference),
        readerFor: model && modelReader(lab, bench, model, options),
        count,
        out,
        bugsPerCase,
      });
    }

    const stopped = await work(host).catch((thrown: unknown) => {
      const error = stopOrFailure(job, thrown, RunFailure);
      if (error instanceof Stopped) return error;
      throw new MachineError(`The walk cannot go on. ${error.message}`);
    });
    const found = { ...candidates.result(), traffic, job: job.id };
    if (stopped)
      return {
        outcome: stopped.code,
        reason: 'The walk was stopped. The same command goes on from here.',
        ...found,
      };
    return found.cases.length >= count
      ? { outcome: 'complete', ...found }
      : { outcome: 'exhausted', reason: explainTooFewCases(found), ...found };
  };

  // Walks of different hosts may share a folder. Two of one host would each make the same cases.
  const { name } = host.file;
  const busy = `Another walk of ${name} is writing to ${out}. Wait for it to end, cancel it, or give another --out.`;
  // A walk is never finished, since a higher count adds cases.
  const key = walkKey(host.id, seed, out);
  const work = { kind: 'walk' as const, subject: name, key, choose: ([newest]: Work[]) => newest };
  return withSoleUse(join(out, `.walk of ${name}`), busy, () => runResumableJob(lab, work, options, run));
}

/** Only a host that is the root of a clone has one. */
async function historyOf(lab: Lab, reference: string): Promise<GitHistory | undefined> {
  const dir = (await listHosts(lab)).find(({ name }) => name === reference)?.dir ?? reference;
  if (!existsSync(join(dir, '.git'))) return undefined;
  return GitHistory.open(dir).catch(() => undefined);
}

async function prepareOutFolder(path: string): Promise<string> {
  await requireWritable(path);
  await mkdir(path, { recursive: true }).catch((error: unknown) => {
    throw new InputError(
      `Cases cannot be written in ${path} (${messageOf(error)}). Give another folder as --out.`,
    );
  });
  return realpath(path);
}

function explainTooFewCases({ funnel, traffic }: Pick<Walk, 'funnel' | 'traffic'>): string {
  if (!funnel.sites)
    return 'No shape matches the source. Shapes are for JavaScript and TypeScript, and you can add your own.';
  if (traffic && !traffic.routes) return 'No request to the started app succeeded. Give some with --traffic.';
  const [code, count] = Object.entries(funnel.dropped).sort(([, a], [, b]) => b - a)[0] ?? [];
  const most = code ? ` The commonest cause, for ${plural(count ?? 0, 'site')}: ${DROPS[code as Drop]}.` : '';
  return `No candidate is left.${most} More shapes, or more requests with --traffic, may find others.`;
}
