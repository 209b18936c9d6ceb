// Tries a detected host file, and repairs it by what goes wrong, until it works or no repair is left.
import { clipped, MachineError } from '../../core/index.ts';
import {
  hostFileText,
  mergeAdjustments,
  repairsFor,
  SETUP_STAGES,
  type Adjustments,
  type Detected,
  type HostRepair,
  type Symptoms,
} from '../../source/index.ts';
import { outputLines } from '../sandbox/output.ts';
import { tryHostFile, type HostTrial, type TrialContext } from './attempt.ts';
import { isPoor } from './warnings.ts';

const MAX_ATTEMPTS = 12;
const ERROR_LINE =
  /error\b|\bERR[_!]|refused|required|missing|not found|does not exist|cannot|unable|invalid/i;
const NOISE =
  /^\s*(at|throw|raise) |complete log of this run|^\s*>?\s*\d+ ?\||\bwarn|^npm (error|ERR!) (code|path|command|errno)\b/i;

/** What has been learned about an app. */
export interface HostRepairs {
  adjustments: Adjustments;
  /** Each change to the detected host file and its cause, as a sentence. */
  changes: string[];
  /** Those of `changes` that leave a suite out. Each is also a warning, since bugs that the suite catches then look missed. */
  suiteWarnings: string[];
}

export interface RepairOutcome extends HostRepairs {
  attempt: HostTrial;
  /** The changes that did not help. */
  discarded: string[];
}

interface Candidate extends HostRepairs {
  attempt: HostTrial;
  symptoms: Symptoms;
  repairs: HostRepair[];
}

export const isWorkingTrial = ({ stage, passed, failed }: HostTrial): boolean =>
  stage === 'done' && !isPoor(passed, failed);

export async function repairHostFile(
  context: TrialContext,
  detect: (adjustments: Adjustments) => Detected,
  known: HostRepairs,
): Promise<RepairOutcome> {
  const { job, tree } = context;
  const trials: TrialContext = { ...context, passing: new Map() };
  const tried = new Set<string>();
  const discarded: string[] = [];

  async function tryOut(applied: HostRepairs, detected: Detected): Promise<Candidate> {
    const text = hostFileText(detected);
    tried.add(text);
    const result = await tryHostFile(trials, text, {
      paths: detected.readyPaths,
      ports: detected.besidePorts,
    });
    const symptoms: Symptoms = {
      tree,
      detected,
      adjustments: applied.adjustments,
      stage: result.stage,
      output: outputLines(result.output).join('\n'),
      timedOut: result.reason?.code === 'timeout',
      suite: result.stage === 'suite' ? result.suites : undefined,
      failed: result.failed,
      poor: isPoor(result.passed, result.failed),
    };
    return { ...applied, attempt: result, symptoms, repairs: repairsFor(symptoms) };
  }

  let best = await tryOut(known, detect(known.adjustments));
  // A depth-first search. A repair that gets no further is undone, and the next one is tried.
  const path = [best];
  for (let from = path.at(-1); from && tried.size < MAX_ATTEMPTS; from = path.at(-1)) {
    const repair = from.repairs.shift();
    if (!repair && from.attempt.stage === 'done') break;
    if (!repair) {
      path.pop();
      continue;
    }
    const adjustments = mergeAdjustments(from.adjustments, repair.adjust);
    const detected = detect(adjustments);
    if (tried.has(hostFileText(detected)) || detected.missing.length || detected.fatal.length) continue;

    const change = `${describeFailure(from, repair)} The host file now ${repair.change}.`;
    job.note(change);
    const changes = [...from.changes, change];
    const suiteWarnings = [...from.suiteWarnings, ...(repair.adjust.withoutSuites ? [change] : [])];
    const next = await tryOut({ adjustments, changes, suiteWarnings }, detected).catch((error: unknown) => {
      if (!(error instanceof MachineError) || job.signal.aborted) throw error;
      job.warn(error.message);
    });
    const gain = next ? compareTrials(next.attempt, from.attempt) : -1;
    const changedNothing = (after: HostTrial) =>
      (repair.guess && after.stage === 'done') || errorSignature(after) === errorSignature(from.attempt);
    if (!next || gain < 0 || (gain === 0 && changedNothing(next.attempt))) {
      job.note('That did not help, and is undone.');
      discarded.push(repair.change);
      continue;
    }
    // Once a stage works, other repairs of it would lead to the same result, so they are dropped. Another guess might not.
    if (next.attempt.stage !== from.attempt.stage && !repair.guess) path.length = 0;
    path.push(next);
    // Where a guess only fails in another way, the first error says more.
    const lead = compareTrials(next.attempt, best.attempt);
    if (lead > 0 || (lead === 0 && from === best && !repair.guess)) best = next;
  }
  const { adjustments, changes, suiteWarnings, attempt } = best;
  return { adjustments, changes, suiteWarnings, attempt, discarded };
}

/** Returns a positive number if the later attempt got further. */
export const compareTrials = (later: HostTrial, earlier: HostTrial): number =>
  SETUP_STAGES.indexOf(later.stage) - SETUP_STAGES.indexOf(earlier.stage) || later.passed - earlier.passed;

const errorLines = ({ output }: HostTrial): string[] =>
  outputLines(output).filter((line) => ERROR_LINE.test(line) && !NOISE.test(line));

/** Returns the same text for two attempts that go wrong in the same way. */
const errorSignature = (tried: HostTrial): string =>
  [...new Set(errorLines(tried).map((line) => line.replace(/\S*[\d/]\S*/g, '')))].sort().join('\n');

/** Describes what went wrong, quoting the line that triggered the repair. */
function describeFailure({ attempt: tried, symptoms }: Candidate, repair: HostRepair): string {
  const { stage, failed } = tried;
  const lines = errorLines(tried);
  const triggersRepair = (output: string) =>
    repairsFor({ ...symptoms, output }).some(({ change }) => change === repair.change);
  const cause = triggersRepair('') ? undefined : [...new Set(lines)].slice(0, 500).find(triggersRepair);
  const quotedLine =
    cause ??
    tried.commonestError ??
    lines.find((line) => /(Error|Exception)\b[^:]{0,40}: \S/.test(line)) ??
    lines[0];
  const what = {
    suite: 'A suite passed no test',
    done: failed ? 'Tests failed' : 'The app reported an error',
  };
  const subject = stage === 'suite' || stage === 'done' ? what[stage] : `The ${stage} command failed`;
  return quotedLine ? `${subject} (${clipped(quotedLine.trim(), 140)}).` : `${subject}.`;
}
