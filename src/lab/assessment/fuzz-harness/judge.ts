import type { Score } from '../../../contract/advice.ts';
import type { HarnessCode, HarnessReason, ScoredHarness } from '../../../contract/harness.ts';
import { plural } from '../../core/index.ts';
import { explainCrash } from './blame.ts';
import type { FuzzHarness } from './find.ts';
import type { HarnessObservations } from './measure.ts';

/** Score tables: [minimum new edges, points], and [runs per second to exceed, points]. */
const GROWTH = [
  [50, 40],
  [10, 30],
  [1, 10],
] as const;
const SPEED = [
  [1000, 25],
  [500, 20],
  [100, 10],
] as const;
const [[AMPLE_EDGES]] = GROWTH;
const [[FAST], , [SLOW]] = SPEED;
const STEADY = 0.9;
const HALF_STEADY = 0.5;
/**
 * The maximum stability points for a trial that ended in a finding. After any other crash, the trial earns no points.
 */
const MAX_STABILITY_AFTER_FINDING: Partial<Record<HarnessCode, number>> = { bug_found: 10, check_failed: 5 };
const BUSY_SHARE = 0.25;

type Part = [points: number, note: string];
const formatCount = (count: number) => Math.round(count).toLocaleString('en-US');
const percent = (share: number) => `${Math.floor(share * 100)}%`;

/**
 * Counts only the edges that the input reaches. If coverage is unsteady, only edges shown to depend on the input count.
 */
function newEdges({ firstEdges = 0, trial, reading }: HarnessObservations): number {
  if (!trial || reading?.use !== 'steers') return 0;
  if (reading.steadyShare < STEADY) return reading.steeredEdges;
  return Math.max(trial.lastEdges - firstEdges, reading.steeredEdges);
}

function growth(seen: HarnessObservations): Part {
  if (!seen.reading) return [0, 'not shown to come from the input'];
  const edges = newEdges(seen);
  return [GROWTH.find(([min]) => edges >= min)?.[1] ?? 0, `the input reaches ${plural(edges, 'new edge')}`];
}

function speed({ trial }: HarnessObservations): Part {
  const rate = trial?.runsPerSecond;
  if (rate === undefined) return [0, 'too few runs to time'];
  return [SPEED.find(([over]) => rate > over)?.[1] ?? 0, `${formatCount(rate)} runs a second`];
}

function stability({ trial, reading }: HarnessObservations, crash?: HarnessReason): Part {
  if ((trial?.runsPerSecond ?? 0) <= SLOW)
    return [0, `${formatCount(trial?.runs ?? 0)} runs are too few to show it`];
  if (!reading) return [5, 'a finding ended the trial, and its inputs could not be replayed'];
  const { steadyShare } = reading;
  const points = steadyShare >= STEADY ? 15 : steadyShare >= HALF_STEADY ? 10 : 5;
  return [
    Math.min(points, (crash && MAX_STABILITY_AFTER_FINDING[crash.code]) ?? points),
    `${crash ? 'a finding ended the trial' : 'no crash'}; ${percent(steadyShare)} of its edges repeat`,
  ];
}

function computeScore(seen: HarnessObservations, crash?: HarnessReason): Score {
  const counts = seen.trial && (!crash || crash.code in MAX_STABILITY_AFTER_FINDING);
  const unearned: Part = [0, seen.trial ? 'a crash ended the trial' : 'not reached'];
  const hasRun: Part =
    seen.firstEdges === undefined ? [0, 'its first run fails'] : [20, 'its first run ends well'];
  const earned: [name: string, of: number, Part][] = [
    ['compiles', 20, seen.refusal ? [0, 'it does not'] : [20, 'it does']],
    ['runs', 20, seen.refusal ? unearned : hasRun],
    ['coverage growth', 40, counts ? growth(seen) : unearned],
    ['speed', 25, counts ? speed(seen) : unearned],
    ['stability', 15, counts ? stability(seen, crash) : unearned],
  ];
  const parts = earned.map(([name, of, [points, note]]) => ({ name, points, of, note }));
  const sum = (key: 'points' | 'of') => parts.reduce((total, part) => total + part[key], 0);
  return { total: Math.round((100 * sum('points')) / sum('of')), parts };
}

/** Returns the reasons why a trial that ran to its end did not get full marks. */
function shortcomings(seen: HarnessObservations, { name, home, engine }: FuzzHarness): HarnessReason[] {
  const { reading, trial } = seen;
  const faults: HarnessReason[] = [];
  const add = (code: HarnessCode, message: string) => faults.push({ code, message });
  const [edges, rate] = [newEdges(seen), trial?.runsPerSecond ?? 0];
  const help = `put valid samples in ${home}/corpus/${name}/, or keywords in ${home}/${name}.dict`;

  if (reading?.use === 'ignored' || reading?.use === 'length') {
    const unseen =
      engine === 'jazzer.js'
        ? 'that code has no branches or is not instrumented: native code never is, and a package only if JAZZER_INCLUDES names it'
        : 'that code has no branches, is not Rust, or was optimised away: wrap its result in `std::hint::black_box`';
    add(
      'ignores_input',
      `${reading.use === 'length' ? 'Only the length of the input decides' : 'The input does not decide'} what runs. Pass its bytes to the code under test, in place of constant or random values. If it does so already, ${unseen}.`,
    );
  } else if (reading?.use === 'switches') {
    add(
      'ignores_input',
      `The input only decides whether one fixed piece of work runs. Pass its bytes to the code under test, in place of a constant. If it does so already, ${help}.`,
    );
  } else if (reading?.use === 'compared') {
    add(
      'low_coverage',
      `It compares its input, but no input got past that. Remove the guard, build the magic value or checksum in the harness, or ${help}.`,
    );
  } else if (reading && edges < AMPLE_EDGES) {
    add(
      'low_coverage',
      `The input reaches ${plural(edges, 'new edge')}; ${AMPLE_EDGES} earn all points. Unless the code is that small, call more of it, or ${help}.`,
    );
  }
  if (rate <= FAST) {
    add(
      'too_slow',
      `It makes ${formatCount(rate)} runs a second; over ${formatCount(FAST)} earn all points. Set up once, outside the function, and take waits, files, the network and logging out of it.`,
    );
  }
  if (reading && reading.steadyShare < STEADY) {
    add(
      'unsteady',
      `Only ${percent(reading.steadyShare)} of its edges repeat when an input is run again, which misleads the fuzzer. Take every choice from the input, not from a clock or chance, and reset state between runs.`,
    );
  }
  return faults;
}

/**
 * Returns a harness's score, verdict and advice. One that ignores its input gets no points for growth, and so stays
 * under 70.
 */
export function judgeHarness(harness: FuzzHarness, seen: HarnessObservations): ScoredHarness {
  const { name, file, engine } = harness;
  const { refusal, firstEdges, trial, stop, reading } = seen;
  const rate = trial?.runsPerSecond;
  const facts = {
    warnings:
      trial && trial.waitedShare > BUSY_SHARE && (rate ?? 0) <= FAST
        ? [
            `The machine was busy: the harness waited for a core for ${percent(trial.waitedShare)} of its trial. That is allowed for, but it may be faster on an idle one.`,
          ]
        : [],
    measured: {
      runs: trial?.runs,
      runsPerSecond: rate && Math.round(rate),
      firstEdges,
      lastEdges: trial?.lastEdges,
      inputUse: reading?.use,
      steadyShare: reading?.steadyShare,
    },
    crash: stop && {
      message: stop.crash.message,
      place: stop.place?.name,
      inputBase64: stop.input?.toString('base64'),
    },
  };
  const undecided = (reason: HarnessReason): ScoredHarness => ({
    name,
    file,
    engine,
    verdict: 'undecided',
    reasons: [reason],
    score: null,
    ...facts,
  });
  if (refusal && refusal.code !== 'does_not_compile') return undecided(refusal);
  if (trial && !stop && !reading && (rate ?? 0) > SLOW) {
    return undecided({
      code: 'machine_fault',
      message:
        'Its trial ended well, but its inputs could not be replayed, so it is not known whether it reads them. Update the fuzzer: that needs the libFuzzer of LLVM 14 or later.',
    });
  }

  const crash = stop && explainCrash(stop);
  const reasons = refusal ? [refusal] : crash ? [crash] : shortcomings(seen, harness);
  const score = computeScore(seen, crash);
  const verdict = score.total >= 70 ? 'production-ready' : score.total >= 30 ? 'needs-improvement' : 'broken';
  return { name, file, engine, verdict, reasons, score, ...facts };
}
