// Gets probes for a bug, and works out whose fault it is when one ends the wrong way.
import { ProbeKind, type Check } from '../../../contract/case.ts';
import type { Reason } from '../../../contract/verdict.ts';
import { LaneEnded, runTrial, trialCopy } from '../../agents/index.ts';
import { clip, keyOf, makePatch, treeId } from '../../core/index.ts';
import { suiteFaults, type ObservedCopy } from '../../engine/index.ts';
import { faultsSoFar } from '../../proof/index.ts';
import { whyNoProbe, type Case } from '../../source/index.ts';
import type { Disputes } from './disputes.ts';
import { eachHunkUndone } from './hunks.ts';
import { cleanSource, type Bug, type Lane, type LaneContext, type Probe, type ProbeWriter } from './lane.ts';

const MAX_REWRITES = 4;
const MAX_PATCH_CHARACTERS = 2500;

interface ProbeResult {
  probe: Probe;
  /** Why the probe proves nothing. The probe writer may read this. */
  broken?: string;
  /** How the checks misjudged the probe. The message names checks, so only the author may read it. */
  misjudged?: Reason;
  /** Whether every check passed on a wrong fix, or one failed on the alternative. A crash or a hang is neither. */
  beatChecks?: boolean;
}

/** For a probe that starts and passes the suite, `probe_broken` means that it passes too few checks in `detects`. */
const mendsTooLittle = ({ misjudged }: ProbeResult) => misjudged?.code === 'probe_broken';

const WRITTEN = 'written probes';

/** The checkpoint of a probe writer's work. `bug` is a hash of the bug's patch and report. */
interface WrittenProbes {
  bug: string;
  written: Probe[];
  questioned: ProbeKind[];
}

const bugKey = ({ patch, report }: Bug) => keyOf(patch, report);

/** The probes of one bug. They stay the same while the author mends the checks. */
export class Probes {
  private readonly writer: ProbeWriter;
  private written: Probe[] | undefined;
  /**
   * Kinds that the writer was asked to reconsider. It is asked only once, so that it cannot search for a probe that
   * the checks stop.
   */
  private readonly questioned: Set<ProbeKind>;
  /** Kinds that were returned to the writer in this try, because they fix less than they must. */
  private readonly foundIneffective = new Set<ProbeKind>();
  private warnings: string[] = [];

  private constructor(
    private readonly context: LaneContext,
    lane: Lane,
    private readonly disputes: Disputes,
    readonly bug: Bug,
    saved: WrittenProbes | undefined,
  ) {
    this.written = saved?.written;
    this.questioned = new Set(saved?.questioned);
    this.writer = lane.probeWriter(bug, saved?.written ?? []);
  }

  /** Starts from the probes that were written for this bug in an earlier job, if there are any. */
  static async open(context: LaneContext, lane: Lane, disputes: Disputes, bug: Bug): Promise<Probes> {
    const saved = await context.checkpoints.load<WrittenProbes | null>(WRITTEN);
    return new Probes(context, lane, disputes, bug, saved?.bug === bugKey(bug) ? saved : undefined);
  }

  /** Makes the next `open` start with no probes. */
  static forget({ checkpoints }: LaneContext): Promise<void> {
    return checkpoints.save(WRITTEN, null);
  }

  close(): Promise<void> {
    return this.writer.close();
  }

  /** Returns the valid probes, and the ways in which the checks misjudge them. */
  async test(
    kase: Case,
    checks: Check[],
  ): Promise<{ probes: Probe[]; reasons: Reason[]; warnings: string[] }> {
    this.warnings = [];
    this.foundIneffective.clear();
    // Drop an overreach that leaves the bug: it is optional, and no change to the checks would make it valid.
    const writerResults = (await this.fromWriter(kase, checks)).filter(
      (tried) => !(tried.probe.kind === 'overreach' && mendsTooLittle(tried)),
    );
    const all = [...writerResults, ...(await this.fromHunks(kase, checks, writerResults))];
    const held = await this.run(this.distinct(await this.disputes.held(), all), kase, checks);
    all.push(...held.filter(({ broken }) => !broken));
    for (const { probe, beatChecks } of all) if (beatChecks) await this.disputes.hold(probe);
    const reasons: Reason[] = [];
    for (const { probe, misjudged } of all) if (misjudged) reasons.push(await this.advice(probe, misjudged));
    if (!writerResults.some(({ probe }) => probe.kind === 'overreach'))
      this.warnings.push('The probe writer gave no sound overreach probe.');
    return { probes: all.map(({ probe }) => probe), reasons, warnings: this.warnings };
  }

  private async fromWriter(kase: Case, checks: Check[]): Promise<ProbeResult[]> {
    let tried: ProbeResult[] = [];
    this.written ??= await this.write();
    for (let rewrites = 0; ; rewrites++) {
      const { written } = this;
      const isSame = (a: Probe, b: Probe) => a.kind === b.kind && treeId(a.tree) === treeId(b.tree);
      const known = written.flatMap((probe) =>
        tried.filter((each) => isSame(each.probe, probe)).map((each) => ({ ...each, probe })),
      );
      const fresh = written.filter((probe) => !known.some((each) => each.probe === probe));
      for (const { probe, beatChecks } of tried) {
        const isWithdrawn = beatChecks && !written.some((each) => isSame(each, probe));
        if (isWithdrawn && (await this.survivesReferee(probe))) await this.disputes.hold(probe);
      }
      tried = [...known, ...(await this.run(fresh, kase, checks))];

      const faults = ProbeKind.options.flatMap(
        (kind) =>
          this.feedbackForWriter(
            kind,
            tried.find(({ probe }) => probe.kind === kind),
          ) ?? [],
      );
      if (!faults.length) return tried;
      if (rewrites === MAX_REWRITES) break;
      this.written = await this.write(`${faults.join('\n\n')}\n\nThen call \`submit\` again.`);
    }
    const sound = tried.filter(({ broken }) => !broken);
    const lacking = ProbeKind.options.filter(
      (kind) => kind !== 'overreach' && !sound.some(({ probe }) => probe.kind === kind),
    );
    if (!lacking.length) return sound;
    throw new LaneEnded(
      'no_probes',
      `The probe writer gave no sound ${lacking.join(' or ')} probe. The author is not at fault: another model may write better ones.`,
    );
  }

  private async write(faults?: string): Promise<Probe[]> {
    const written = await this.writer.write(faults);
    const state: WrittenProbes = { bug: bugKey(this.bug), written, questioned: [...this.questioned] };
    await this.context.checkpoints.save(WRITTEN, state);
    return written;
  }

  private feedbackForWriter(kind: ProbeKind, tried?: ProbeResult): string | undefined {
    if (!tried) return `No ${kind} fix is saved. Write it, and call \`save_probe\`.`;
    if (tried.broken)
      return `The ${kind} fix proves nothing, because it does not start and pass the suite. Write it again. ${tried.broken}`;
    if (mendsTooLittle(tried)) {
      if (this.foundIneffective.has(kind)) return undefined;
      this.foundIneffective.add(kind);
      const what =
        kind === 'stub' ? "the report's example" : kind === 'partial' ? 'any input' : 'every input';
      return `As far as the checks show, the ${kind} fix does not mend the bug for ${what}, as it must. Try it. If it does, leave it; if not, write it again.`;
    }
    if (!tried.misjudged || this.questioned.has(kind)) return undefined;
    this.questioned.add(kind);
    return kind === 'alternative'
      ? 'The checks refuse the alternative fix. Compare it with the original code. If it behaves differently on any input, other than in the words of a refusal, an added field or a crash that it avoids, write it again; if not, leave it: then the checks are at fault.'
      : `The checks do not catch the ${kind} fix. Find an input on which it answers wrongly. If there is one, leave the fix as it is: you have found a hole in the checks. Write it again only if it is in fact right, or crashes or hangs.`;
  }

  /**
   * Undoing one hunk is a partial fix if the bug remains. If all checks pass on it, the referee decides, since the
   * checks cannot judge themselves.
   */
  private async fromHunks(kase: Case, checks: Check[], writerResults: ProbeResult[]): Promise<ProbeResult[]> {
    const probes = eachHunkUndone(this.context.bench.host.tree, this.bug.source.tree).map(
      (tree, index): Probe => ({
        id: `partial-lab-${index + 1}`,
        kind: 'partial',
        tree,
        about: 'One hunk of the bug, undone alone.',
      }),
    );
    const kept: ProbeResult[] = [];
    for (const tried of await this.run(this.distinct(probes, writerResults), kase, checks)) {
      // Drop a probe that crashes or hangs: it is half of a change, and it has no writer to repair it.
      if (
        !tried.broken &&
        (!tried.misjudged || (tried.beatChecks && (await this.survivesReferee(tried.probe))))
      )
        kept.push(tried);
    }
    return kept;
  }

  private distinct(probes: Probe[], existing: ProbeResult[]): Probe[] {
    const all = existing.map(({ probe }) => probe);
    for (const probe of probes)
      if (!whyNoProbe(probe.tree, this.context.bench.host.tree, this.bug.source.tree, all)) all.push(probe);
    return all.slice(existing.length);
  }

  private async survivesReferee(probe: Probe): Promise<boolean> {
    if (!(await this.disputes.isMistaken(probe))) return true;
    const ruling =
      probe.kind === 'alternative'
        ? 'failed a check, and the referee found it wrong'
        : 'passed every check, and the referee found it right';
    this.warnings.push(`The probe ${probe.id} was dropped: it ${ruling}.`);
    return false;
  }

  private async run(probes: Probe[], kase: Case, checks: Check[]): Promise<ProbeResult[]> {
    if (!probes.length) return [];
    const { context, bug } = this;
    const { baseline } = context.bench;
    const copies = probes.map(({ kind, tree }) =>
      trialCopy(
        context,
        kind,
        { tree, reuseCacheFrom: kind === 'alternative' ? bug.source : cleanSource(context) },
        { suite: true, checks: true },
      ),
    );
    const ran = await runTrial(context, copies, kase.checks, checks);
    const toProbeResult = (probe: Probe, copy: ObservedCopy): ProbeResult => {
      // After the suite has run, the checks caused any failure other than the app's start, and its message may quote
      // them.
      const broken =
        ((!copy.suite || copy.failure?.code === 'start_failed') && copy.failure?.message) ||
        suiteFaults(copy, baseline)
          .map(({ message }) => message)
          .join(' ');
      const [misjudged] = faultsSoFar(
        [{ ...copy, spec: { ...copy.spec, id: `the ${probe.kind} probe` } }],
        {
          file: kase.file,
          checks,
          baseline,
          scenarios: 0,
        },
        { mayEditProbes: false },
      );
      const allPass = copy.rounds.flat().every(({ outcome }) => outcome === 'passed');
      const beatChecks =
        misjudged?.code === 'right_fix_refused' || (misjudged?.code === 'wrong_fix_accepted' && allPass);
      return broken ? { probe, broken } : { probe, misjudged, beatChecks };
    };
    return probes.flatMap((probe, index) => (ran[index] ? toProbeResult(probe, ran[index]) : []));
  }

  private async advice({ tree, about }: Probe, { code, message }: Reason): Promise<Reason> {
    const patch = clip(String(await makePatch(this.bug.source.tree, tree)), MAX_PATCH_CHARACTERS);
    const explanation =
      code === 'timeout'
        ? `${message} A check must end, by an assertion, whatever the app answers.`
        : message;
    return { code, message: `${explanation}\nThe probe${about && ` (${clip(about, 400)})`}:\n${patch}` };
  }
}
