// Makes the probes that a case lacks, as real patches, by watching its checks run on the bug.
import { join } from 'node:path';
import type { ProbeKind } from '../../../contract/case.ts';
import type { SiteGuard } from '../../../runner/protocol.cts';
import {
  InputError,
  makePatch,
  runJob,
  stopOrFailure,
  writeAtomic,
  type Lab,
  type Tree,
} from '../../core/index.ts';
import {
  chooseSandbox,
  declares,
  findGuards,
  guarded,
  mutantCopies,
  prepareBench,
  readTraffic,
  RunFailure,
  runRound,
  seenIn,
  switched,
  withRunners,
  type Bench,
  type ChecksRunner,
  type MutantCopy,
  type RunOptions,
} from '../../engine/index.ts';
import {
  alternatives,
  findCase,
  holdsModelsCode,
  hostOfCase,
  madeProbesDir,
  plantIn,
  readCase,
  siteOfChange,
  withBug,
  type Case,
} from '../../source/index.ts';
import { applyCasePatches, lackedProbes } from './files.ts';

export interface MadeProbes {
  files: string[];
  /** Why some could not be made. */
  reasons: { code: string; message: string }[];
}

const ROUNDS_PER_RUNNER = 30;

/** Writes the probes into the case's folder. A case with `plant:` must hold none of its host's code, so its probes go into the workspace. */
export async function makeProbes(lab: Lab, reference: string, options: RunOptions = {}): Promise<MadeProbes> {
  const place = await findCase(lab, reference);
  const written = await readCase(place.dir);
  const host = await hostOfCase(lab, place);
  const kase = await withBug(lab, written, host, place.dir);
  const lacked = lackedProbes(kase);
  if (!lacked.length) return { files: [], reasons: [] };

  const { trees, reasons } = await applyCasePatches(host, kase, 'quick');
  if (reasons[0]) throw new InputError(reasons[0].message);
  const { plant } = written.file;
  const site = plant
    ? (await plantIn(lab, host, plant, place.dir)).site
    : siteOfChange(trees.fixed, trees.buggy);
  if (!site) {
    throw new InputError(
      'Probes can be made only for a bug that lies in one function of one JavaScript or TypeScript file. Write them with `bugwalk capture <case> --as <kind>`.',
    );
  }
  const dir = plant ? madeProbesDir(lab, written, host, trees.buggy) : join(place.dir, 'probes');
  const sandbox = await chooseSandbox(options.sandbox, {
    trusted: place.origin !== 'imported',
    raced: await holdsModelsCode(lab, place.dir, kase),
  });

  return runJob(lab, { kind: 'probes', subject: place.dir }, options, async (job): Promise<MadeProbes> => {
    const made: MadeProbes = { files: [], reasons: [] };
    let guards: Partial<Record<ProbeKind, SiteGuard>> | undefined;
    try {
      if (lacked.some((kind) => kind !== 'alternative')) {
        const bench = await prepareBench(job, host, sandbox, { jobs: options.jobs });
        guards = await searchGuards(bench, kase, switched(trees.fixed, [site]), options.jobs);
        if (!guards) made.reasons.push({ code: 'probe_missing', message: NO_GUARD });
      }
    } catch (thrown) {
      const error = stopOrFailure(job, thrown, RunFailure);
      return { files: [], reasons: [{ code: error.code, message: error.message }] };
    }
    for (const kind of lacked) {
      const guard = guards?.[kind];
      const tree =
        kind === 'alternative'
          ? alternatives(trees.fixed, site)[0]
          : guard && guarded(trees.fixed, site, guard);
      if (!tree) continue;
      made.files.push(join(dir, `${kind}-lab.patch`));
      await writeAtomic(join(dir, `${kind}-lab.patch`), await makePatch(trees.buggy, tree));
    }
    return made;
  });
}

const NO_GUARD =
  'No value at the bug tells the checks in `detects` apart, so no fix can mend only some of them. Add checks with other inputs, or write the probes with `bugwalk capture <case> --as <kind>`.';

async function searchGuards(bench: Bench, kase: Case, tree: Tree, jobs?: number) {
  const { job } = bench;

  async function search(mutant: MutantCopy, runner: ChecksRunner) {
    const checks = await runner.list(job.signal);
    const detects = kase.file.detects.flatMap((entry) => checks.filter((check) => declares(entry, check)));
    let round = 0;
    const runWith = async (mend?: SiteGuard) => {
      await mutant.reset({ on: [0], watch: 0, mend });
      return runRound(mutant.copy, runner, ++round);
    };
    const { recording } = await runWith();
    const seen = [];
    for (const { id } of detects) {
      const exchanges = await readTraffic(job.store, recording, id);
      seen.push(seenIn(exchanges.flatMap(({ reply }) => reply ?? [])));
    }
    return findGuards(seen, async (mend) => {
      const { results } = await runWith(mend);
      return detects.map(({ id }) => results.find((result) => result.id === id)?.outcome === 'passed');
    });
  }
  return withRunners(bench, kase.checks, ROUNDS_PER_RUNNER, (runners) =>
    runners.use((runner) =>
      mutantCopies(bench, tree, jobs)('probing', (mutant) => search(mutant, runner), runner.sandbox),
    ),
  );
}
