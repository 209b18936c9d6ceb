// Makes a case's record, and tests it with near misses. docs/record.md describes the method.
import { scenarioCount, type Strengthened } from '../../../contract/record.ts';
import type { RunningRoute } from '../../../runner/protocol.cts';
import { plural, randomId, someOf, treeId, type Tree } from '../../core/index.ts';
import {
  isWrite,
  keyOfScript,
  nearMissSites,
  Random,
  routeOf,
  scriptsOf,
  siteOfChange,
  wordsIn,
  type Recording,
  type Script,
  type Shape,
  type Step,
} from '../../source/index.ts';
import type { PreparedBench } from '../baseline/prepare.ts';
import { explore, type Explored } from '../explore/explore.ts';
import { leadOf, sampleByRoute, type Lead } from '../explore/lead.ts';
import { watchSuites } from '../explore/watch-suites.ts';
import { mutantCopies, type MutantCopy } from '../mutants/mutant-copy.ts';
import { switched } from '../mutants/switches.ts';
import { erasedBy } from './erased.ts';
import { Fairness } from './fairness.ts';
import { recordText, type CaseCode } from './file.ts';
import { chooseNearMisses, survivorsOf } from './near-misses.ts';
import { Recorder, type WithCopyOf } from './recorder.ts';
import { ScenarioSource } from './scenarios.ts';
import { runBatch } from './steady.ts';

/** Lists grow with each scenario, and a page of a long list hides what was just written. So a record is several batches. */
const [FIRST_BATCHES, BATCH_SIZE] = [3, 70];
/** Batches that are aimed at the near misses which have passed so far. Each is kept only if it refuses one. */
const SEARCH_BATCHES = 3;
/** Of the app's known requests: how many are sent to see what they reach, and how many are varied. */
const [MAX_TRIED_LEADS, MAX_LEADS] = [150, 30];
const MAX_EXAMPLES = 12;
const MAX_SWITCHES = { inside: 60, around: 90 };

export interface RecordInputs extends CaseCode {
  fixed: Tree;
  /** Trees beside the clean one that are known to be right. The record demands nothing that one of them does otherwise. */
  alternatives: Tree[];
  report: string;
  /** The requests of the checks that detect the bug, and then of its controls. */
  examples: Script[];
  shapes: Shape[];
  seed: string;
  /** What is known of the app already. Without it, the app is explored first. */
  explored?: Explored;
  /** How long each write waits, for an app that goes on working after it has answered one. */
  writePauseMs?: number;
  jobs?: number;
}

export interface MadeRecord extends Pick<Strengthened, 'scenarios' | 'nearMisses' | 'equivalent' | 'routes'> {
  /** The record's file. Absent if the app gave no steady answer to any scenario. */
  text?: string;
}

const lastRoute = ({ script }: Pick<Lead, 'script'>) => routeOf(script.at(-1) as Step);

export async function makeRecord(bench: PreparedBench, inputs: RecordInputs): Promise<MadeRecord> {
  const { job } = bench;
  const { fixed, buggy, seed, writePauseMs } = inputs;
  const found = nearMissSites(fixed, buggy, inputs.shapes);
  const inside = found.inside.slice(0, MAX_SWITCHES.inside);
  const bug = siteOfChange(fixed, buggy);
  const sites = [...inside, ...found.around.slice(0, MAX_SWITCHES.around), ...(bug ? [bug] : [])];
  const isChanged = (site: number) => site < inside.length || sites[site] === bug;
  const right = new Map([fixed, inputs.clean, ...inputs.alternatives].map((tree) => [treeId(tree), tree]));
  const trees = { switched: switched(fixed, sites), buggy, right: [...right.values()] };
  const withCopyOf: WithCopyOf = (tree, name, work) =>
    mutantCopies(bench, tree, inputs.jobs)(`${name} ${randomId(3)}`, work);

  const examples = inputs.examples.filter((script) => !script.some(({ together }) => together));
  const { explored, described, leads } = await withCopyOf(trees.switched, 'exploring', async (copy) => {
    const described = await copy.describe();
    const explored = inputs.explored ?? (await exploreFor(copy, bench, examples, described.routes, seed));
    const own = sampleByRoute(
      examples.map((script) => ({ script })),
      MAX_EXAMPLES,
    ).map(({ script }) => script);
    const known = sampleByRoute(explored.plain, MAX_TRIED_LEADS * explored.share).map(({ script }) => script);
    const scripts = [...new Map([...own, ...known].map((script) => [keyOfScript(script), script])).values()];
    const answers = await runBatch(copy, scripts);
    const tried = scripts.map((script, at) => leadOf(script, answers[at] ?? []));
    const exampleRoutes = new Set(inputs.examples.slice(0, 3).map((script) => lastRoute({ script })));
    const isInScope = (lead: Lead) =>
      [...lead.reach.keys()].some(isChanged) || exampleRoutes.has(lastRoute(lead));
    const others = tried
      .slice(own.length)
      .filter((lead) => lead.status && lead.status < 400 && isInScope(lead));
    return {
      explored,
      described,
      leads: [...tried.slice(0, own.length), ...sampleByRoute(others, MAX_LEADS - own.length)],
    };
  });

  const erased = erasedBy(fixed, buggy, inputs.report);
  if (erased.unstated.length) {
    job.warn(
      `The bug erases ${someOf(erased.unstated)}, which neither the report nor the app's docs give. A solver cannot know that, so the record holds only replies that the bug leaves alone.`,
    );
  }
  const accepted = explored.plain.filter(({ status }) => status < 400).map(({ script }) => script.slice(-1));
  const recorder = new Recorder(withCopyOf, trees, new Fairness(erased, inputs.examples, accepted));
  const source = new ScenarioSource(
    leads,
    explored.knowledge,
    wordsIn(found.code),
    new Random(`${seed} record`),
  );
  const size = Math.ceil(BATCH_SIZE * Math.max(0.5, explored.share) * (writePauseMs ? 0.4 : 1));
  const batchOf = (scripts: Script[]) =>
    [...source.filling(), ...scripts].map((script) =>
      script.map((step) =>
        writePauseMs && isWrite(step) && !step.login ? { ...step, pauseMs: writePauseMs } : step,
      ),
    );

  job.note('Recording scenarios');
  const unvaried = source.unvaried();
  const first = Array.from({ length: FIRST_BATCHES }, (_, index) =>
    batchOf(index ? source.take(size) : [...unvaried, ...source.take(size - unvaried.length)]),
  );
  const batches = await recorder.record(first);

  const nearMisses = chooseNearMisses({ sites, inside: inside.length, bug, described }, batches);
  const test = (some: typeof nearMisses, against: typeof batches) =>
    some.length && against.length
      ? withCopyOf(trees.switched, 'near misses', (copy) => survivorsOf(copy, some, against))
      : some;
  job.note(`Trying ${plural(nearMisses.length, 'near miss', 'near misses')}`);
  let survivors = await test(nearMisses, batches);
  for (let round = 0; round < SEARCH_BATCHES && survivors.length && batches.length; round++) {
    const wanted = survivors.filter(({ isAtLoad }) => !isAtLoad).map(({ site }) => site);
    const aimed = source.take(size, ({ reach }) => wanted.some((site) => reach.has(site)));
    const more = await recorder.record([batchOf([...aimed, ...source.take(size - aimed.length)])]);
    const left = await test(survivors, more);
    if (left.length < survivors.length) batches.push(...more);
    survivors = left;
  }

  const affected = batches
    .flatMap((batch) => [...batch.affected])
    .filter(([, reached]) => reached.some(isChanged));
  const recorded = batches.map((batch) => batch.recorded);
  const counts = {
    made: nearMisses.length,
    refused: nearMisses.length - survivors.length,
    equivalent: survivors.length,
  };
  return {
    text: recorded.length ? recordText(recorded, counts, inputs) : undefined,
    scenarios: scenarioCount({ batches: recorded }),
    nearMisses: counts,
    equivalent: survivors.map(({ label }) => label),
    routes: [...new Set(affected.map(([route]) => route))].sort(),
  };
}

/** Explores the app from its suite's requests and the case's own. */
async function exploreFor(
  copy: MutantCopy,
  bench: PreparedBench,
  examples: Script[],
  running: RunningRoute[],
  seed: string,
): Promise<Explored> {
  const watched = await watchSuites(copy, bench.baseline);
  const recordings: Recording[] = [
    ...examples.map((script) => ({ script, statuses: [] })),
    ...watched.flatMap(({ served }) => scriptsOf(served)),
  ];
  return explore(copy, bench.host, { recordings, running, seed, tell: bench.job.note });
}
