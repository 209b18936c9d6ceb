// Turns suspects into findings: merges them by error signature, shrinks them, and confirms them on a fresh copy.
import { join } from 'node:path';
import { KINDS, type Finding, type Hunt } from '../../../contract/hunt.ts';
import { clipped, writeAtomic, type Tree } from '../../core/index.ts';
import { CopyFailure, requestLine, requestText } from '../../engine/index.ts';
import { isWrite, withNeeds, shrink, type Script } from '../../source/index.ts';
import type { HuntCheckRunner } from './check-runner.ts';
import { plainRoute } from './faults.ts';
import { findingId, worstFirst, type FindingsFolder } from './findings/folder.ts';
import { rerun, type Rerun } from './findings/rerun.ts';
import type { Resender } from './resend.ts';
import { thrownIn, withoutRoot } from './stack.ts';
import type { Suspect } from './suspect.ts';
import { checkFiles, SuspectWriter } from './writer.ts';

/** A check has to fail in each of this many rounds. */
const ROUNDS = 2;
/** How many suspects with one error signature are tried. */
const MAX_TRIES = 3;
const LOG_CHARACTERS = 3000;

/** A check that is ready to run, with all that its finding will say except for the value that it receives. */
export type CandidateCheck = Pick<Suspect, 'kind' | 'errorSignature' | 'title' | 'severity'> &
  Pick<Finding, 'check' | 'signature'> & { checks: Tree };

export class FindingConfirmer {
  /** After this time, only a 5xx is shrunk, which is quick. */
  shrinksUntil = Infinity;
  private readonly found = new Map<string, Hunt['findings'][number]>();
  private readonly unconfirmed = new Map<string, Hunt['unconfirmed'][number] & { tries: number }>();
  /** How often a signature has turned out to be another request's. */
  private readonly misattributed = new Map<string, number>();

  constructor(
    private readonly checkRunner: HuntCheckRunner,
    private readonly resender: Resender,
    private readonly folder: FindingsFolder,
    /** How long the shrinking of one suspect may go on. */
    private readonly shrinkMs: number,
  ) {}

  get result(): Pick<Hunt, 'findings' | 'unconfirmed'> {
    return {
      findings: [...this.found.values()].sort(worstFirst),
      unconfirmed: [...this.unconfirmed.values()].map(({ title, method, kind, why }) => ({
        title,
        method,
        kind,
        why,
      })),
    };
  }

  wants(errorSignature: string): boolean {
    return (
      !this.found.has(errorSignature) &&
      (this.unconfirmed.get(errorSignature)?.tries ?? 0) < MAX_TRIES &&
      (this.misattributed.get(errorSignature) ?? 0) < 2 * MAX_TRIES
    );
  }

  async take(suspects: Suspect[]): Promise<void> {
    for (const given of suspects) {
      if (!this.wants(given.errorSignature)) continue;
      const suspect = await this.examined(given);
      if (!this.wants(suspect.errorSignature) || (await this.isKnown(suspect.errorSignature))) continue;
      const shrunkScript = await this.shrunk(suspect);
      if (
        shrunkScript &&
        shrunkScript !== suspect.script &&
        (await this.confirm(candidateCheck(suspect, shrunkScript), suspect.place))
      )
        continue;
      await this.confirm(candidateCheck(suspect, suspect.script));
    }
  }

  async takeCandidate(candidate: CandidateCheck): Promise<void> {
    if (this.wants(candidate.errorSignature) && !(await this.isKnown(candidate.errorSignature)))
      await this.confirm(candidate);
  }

  /** Whether an earlier hunt has kept a finding with this signature whose check still fails. */
  private async isKnown(errorSignature: string): Promise<boolean> {
    const known = await this.folder.get(findingId(errorSignature));
    if (!known) return false;
    const ran = await this.rerun(known.check, await this.folder.checksOf(known));
    if (ran.outcome === 'failed') await this.keep({ ...known, ...(await this.evidenceOf(ran)) });
    return ran.outcome === 'failed';
  }

  private async examined(suspect: Suspect): Promise<Suspect> {
    const { errorSignature, isServerError } = suspect;
    const seen =
      (isServerError && (await this.resender.examined(suspect).catch(unlessCopyFailure))) || suspect;
    if (seen.errorSignature !== errorSignature)
      this.misattributed.set(errorSignature, (this.misattributed.get(errorSignature) ?? 0) + 1);
    return seen;
  }

  private async shrunk(suspect: Suspect): Promise<Script | undefined> {
    const { script } = suspect;
    const until = Math.min(suspect.isServerError ? Infinity : this.shrinksUntil, Date.now() + this.shrinkMs);
    // Most suspects need only their last request, which one trial can show.
    const lastStepOnly = withNeeds(script, script.at(-1));
    const work = async (shows: (scripts: Script[]) => Promise<boolean[]>) => {
      const isEnough = lastStepOnly.length < script.length && (await shows([lastStepOnly]))[0];
      return isEnough
        ? ((suspect.usesBrowser ? undefined : await shrink(lastStepOnly, shows)) ?? lastStepOnly)
        : shrink(script, shows);
    };
    const shrinking = suspect.isServerError
      ? this.resender.showing(suspect, until, work)
      : work(async (scripts) => (Date.now() < until ? this.checkRunner.shows(suspect, scripts) : []));
    return shrinking.catch(unlessCopyFailure);
  }

  /**
   * Runs the check, and keeps a finding if it fails. A check that fails on another line of the app than `place` has
   * shrunk to another bug.
   */
  private async confirm(candidate: CandidateCheck, place?: string): Promise<boolean> {
    const { kind, errorSignature, title, check, checks, signature } = candidate;
    const [method, usual] = KINDS[kind];
    const ran = await this.rerun(check, checks);
    const thrown = thrownIn(ran.log, this.checkRunner.bench.host.tree).place;
    if (ran.outcome === 'failed' && place && thrown && thrown !== place) return false;
    if (ran.outcome !== 'failed') {
      const why = ran.outcome === 'passed' ? 'Its check passes on a fresh copy.' : clipped(ran.message, 500);
      this.unconfirmed.set(errorSignature, {
        title,
        method,
        kind,
        why,
        tries: (this.unconfirmed.get(errorSignature)?.tries ?? 0) + 1,
      });
      return false;
    }
    const { host, job } = this.checkRunner.bench;
    const received = clipped(
      ran.message
        .replace(/^[^]*?expect\(.*\n+/, '')
        .split('\nCall log:')[0]
        ?.trim() ?? '',
      800,
    );
    const finding: Finding = {
      ...{ version: 1, id: findingId(errorSignature), host: host.file.name, title, method, kind },
      ...{ severity: candidate.severity ?? usual, errorSignature, check },
      signature: { ...signature, actual_output: `${signature.actual_output}\n${received}`.trim() },
      ...(await this.evidenceOf(ran)),
      status: 'open',
      history: [{ at: Date.now(), what: 'found', job: job.id }],
    };
    await this.keep(finding, checks);
    return true;
  }

  private rerun(check: Finding['check'], checks: Tree): Promise<Rerun> {
    return rerun(this.checkRunner.bench, this.checkRunner.copyName('confirming'), check, checks, ROUNDS);
  }

  private async evidenceOf({ log }: Rerun): Promise<Pick<Finding, 'log' | 'failedOn'>> {
    const { host, job } = this.checkRunner.bench;
    return {
      log: withoutRoot(log.slice(-2 * LOG_CHARACTERS)).slice(-LOG_CHARACTERS),
      failedOn: await job.store.blobs.putTree(host.tree),
    };
  }

  /** New `checks` replace those of a known finding, which no longer show its bug. */
  private async keep(finding: Finding, checks?: Tree): Promise<void> {
    const { folder, checkRunner } = this;
    const { job } = checkRunner.bench;
    const { id, title, method, kind, severity, errorSignature, signature, check, log, failedOn } = finding;
    const known = await folder.get(id);
    const news = !known ? 'new' : known.status === 'closed' ? 'returned' : 'known';
    if (!known && checks) await folder.add(finding, checks);
    else {
      for (const [path, { bytes }] of checks ?? [])
        await writeAtomic(join(folder.folderOf(id) ?? '', 'checks', path), bytes);
      const what = news === 'returned' ? news : 'found';
      await folder.record(
        id,
        { what, job: job.id },
        { title, signature, check, log, failedOn, status: 'open' },
      );
    }
    this.unconfirmed.delete(errorSignature);
    this.found.set(errorSignature, { id, title, method, kind, severity, news });
    job.note(`Found (${severity}${news === 'new' ? '' : `, ${news}`}): ${title}`);
  }
}

function unlessCopyFailure(error: unknown): undefined {
  if (!(error instanceof CopyFailure)) throw error;
}

function candidateCheck(suspect: Suspect, script: Script): CandidateCheck {
  const { should, symptom, actions, env = 'any' } = suspect;
  const writer = new SuspectWriter(suspect, script, 1, false);
  const requests = script.map((step) => clipped(requestText(writer, step), 600));
  const isSetUp = script.slice(0, -1).some(isWrite);
  return {
    ...suspect,
    // The shrunk query goes into the title, to tell apart two faults of one route.
    title:
      KINDS[suspect.kind][0] === 'fuzz' && suspect.title.startsWith(`${plainRoute(script)} `)
        ? suspect.title.replace(plainRoute(script), () => requestLine(writer, writer.last, 60))
        : suspect.title,
    check: { title: should, failsWith: should },
    checks: checkFiles([writer.test(should)]),
    signature: {
      inputs: [...requests, actions ?? []].flat().join('\n\n'),
      precondition: isSetUp ? 'cold: the first requests make the data' : 'cold',
      assertion_that_fails: should,
      actual_output: symptom,
      env,
    },
  };
}
