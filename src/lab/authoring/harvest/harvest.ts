import { isUtf8 } from 'node:buffer';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { stringify } from 'yaml';
import type { Harvest, HarvestedFix } from '../../../contract/evidence.ts';
import type { ShapeFile } from '../../../contract/shape.ts';
import {
  InputError,
  keyOf,
  plural,
  runJob,
  writeAtomic,
  type JobOptions,
  type Lab,
  type RunningJob,
} from '../../core/index.ts';
import {
  checkExamples,
  isScript,
  isVendored,
  loadShapes,
  parse,
  recordSources,
  scopeOf,
  shapeOf,
  shapesFolder,
  type Shape,
  type Site,
  GitHistory,
  saysItFixes,
  type Commit,
} from '../../source/index.ts';
import { changedBlocks, roundTrip, sitesUndoingFix, type FileVersions } from './confirm.ts';
import { licenceAt } from './licence.ts';
import { proposeShape } from './propose.ts';

/** In a larger commit, a change that looks like a fix is usually part of a feature. */
const SMALL_COMMIT_LIMITS = { files: 8, lines: 80, fileBytes: 200_000 };

const OWN_CODE = scopeOf({ source: ['**', '!**/{dist,build,node_modules}/**', '!**/*.config.*'] });
const isCode = (path: string) => isScript(path) && OWN_CODE.isSource(path) && !isVendored(path);

/** Finds the commits of a local clone that fix an instance of a shape, and makes new shapes of other small fixes. */
export async function harvest(lab: Lab, folder: string, options: JobOptions = {}): Promise<Harvest> {
  const history = await GitHistory.open(folder, options.signal);
  const repository = await history.name();
  // Leave out shapes harvested from this repository, or a second run would just confirm what the first one proposed.
  const shapes = (await loadShapes([shapesFolder(lab.dir)])).filter(
    ({ source }) => source?.repository !== repository,
  );

  return runJob(lab, { kind: 'harvest', subject: history.dir }, options, async (job) => {
    if (await history.isShallow())
      job.warn('The clone is shallow, so most of its history is missing. `git fetch --unshallow` gets it.');
    const commits = await history.commits();
    const fixes = commits.filter(saysItFixes);
    job.note(`${plural(commits.length, 'commit')}, of which ${fixes.length} say that they fix something.`);
    const funnel = {
      commits: commits.length,
      fixes: fixes.length,
      small: 0,
      confirmed: 0,
      proposed: 0,
      kept: 0,
    };
    const confirmed: HarvestedFix[] = [];
    const made = new Map<string, Harvest['shapes'][number]>();

    for (const [index, commit] of fixes.entries()) {
      if (index && index % 200 === 0)
        job.note(`Read ${index} of ${fixes.length}: ${funnel.confirmed} confirmed.`);
      await yieldToEventLoop();
      job.signal.throwIfAborted();
      const pairs = await changedScripts(job, history, commit);
      if (!pairs.length) continue;
      funnel.small++;
      const fixAt = async ({ shape, file, line }: Site): Promise<HarvestedFix> => ({
        ...{ shape, repository, commit: commit.id, licence: await licenceAt(history, commit.id) },
        ...{ subject: commit.message.split('\n')[0] ?? '', file, line },
      });

      const sites = pairs.flatMap((pair) => sitesUndoingFix(pair, shapes));
      for (const site of sites) confirmed.push(await fixAt(site));
      if (sites.length) funnel.confirmed++;
      const [pair, another] = pairs;
      const proposal = !sites.length && pair && !another && proposeShape(pair);
      if (!proposal) continue;
      funnel.proposed++;
      const file = toShapeFile(proposal);
      const path = join(shapesFolder(lab.dir), `${file.id}.yaml`);
      const shape = validShape(file, path);
      const site = shape && roundTrip(pair, shape);
      if (!site) continue;
      funnel.kept++;
      const fix = await fixAt(site);
      const source = { repository, commit: fix.commit, licence: fix.licence };
      // Never overwrite an existing shape, which the user may have edited.
      if (!existsSync(path))
        await writeAtomic(path, stringify({ ...file, metadata: { ...file.metadata, source } }));
      const earlier = made.get(file.id)?.fixes ?? [];
      made.set(file.id, { id: file.id, summary: shape.summary, file: path, fixes: [...earlier, fix] });
    }

    await recordSources(lab, [...confirmed, ...[...made.values()].flatMap((shape) => shape.fixes)]);
    return {
      repository,
      funnel,
      confirmed,
      shapes: [...made.values()],
      warnings: [...job.warnings],
      job: job.id,
    };
  });
}

/** Returns the scripts that a commit modifies, before and after. Returns none if the commit is not small. */
async function changedScripts(
  job: RunningJob,
  history: GitHistory,
  { changes }: Commit,
): Promise<FileVersions[]> {
  const scripts = changes.filter(({ path }) => isCode(path));
  const modified = scripts.filter((change) => change.modified);
  if (!modified.length || scripts.length > SMALL_COMMIT_LIMITS.files) return [];
  const blobs = await history.read(modified.flatMap(({ before, after }) => [before, after]));
  if (!blobs.every(Boolean))
    job.warn('The clone lacks some old files, so their commits were passed over. Clone it without --filter.');
  const pairs = modified.flatMap(({ path }, index) => {
    const [buggy, fixed] = blobs
      .slice(2 * index, 2 * index + 2)
      .map((bytes) =>
        bytes && bytes.length <= SMALL_COMMIT_LIMITS.fileBytes && isUtf8(bytes)
          ? parse(path, String(bytes))
          : undefined,
      );
    return buggy && fixed ? { buggy, fixed } : [];
  });
  const lines = pairs
    .flatMap(changedBlocks)
    .reduce((sum, { removed, added }) => sum + removed.length + added.length, 0);
  return lines <= SMALL_COMMIT_LIMITS.lines ? pairs : [];
}

function toShapeFile({ pattern, fix }: { pattern: string; fix: string }): ShapeFile {
  const filled = (code: string) => code.replace(/\$([A-Z])/g, (_, letter: string) => letter.toLowerCase());
  const names = [...new Set(`${pattern} ${fix}`.match(/[A-Za-z]{3,}/g))];
  const stem = names.slice(0, 2).map((name) => `${name.replace(/\B[A-Z]+/g, '-$&').toLowerCase()}-`);
  return {
    id: `harvested-${stem.join('')}${keyOf(pattern, fix).slice(0, 6)}`,
    rule: { pattern },
    fix,
    metadata: {
      family: 'harvested',
      summary: `\`${filled(pattern)}\` is written as \`${filled(fix)}\`.`,
      about: names.length ? names : [filled(pattern)],
      examples: [{ before: `return ${filled(pattern)};`, after: [`return ${filled(fix)};`] }],
    },
  };
}

/** Returns undefined for an invalid shape. Saving one would make every later walk fail. */
function validShape(file: ShapeFile, path: string): Shape | undefined {
  try {
    const shape = shapeOf(file, path);
    checkExamples(shape);
    return shape;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
