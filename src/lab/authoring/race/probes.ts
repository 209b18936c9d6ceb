// Gets probes for a bug, and works out whose fault it is when one ends the wrong way.
import { ProbeKind, type Check } from '../../../contract/case.ts';
import type { Reason } from '../../../contract/verdict.ts';
import { LaneEnded, oneCopy, runTrial } from '../../agents/index.ts';
import { clip, keyOf, makePatch, treeId } from '../../core/index.ts';
import { suiteFaults, type ObservedCopy } from '../../engine/index.ts';
import { faultsSoFar } from '../../proof/index.ts';
import { whyNoProbe, type Case } from '../../source/index.ts';
import type { Disputes } from './disputes.ts';
import { eachHunkUndone } from './hunks.ts';
import { cleanSource, type Bug, type Lane, type LaneContext, type Probe, type ProbeWriter } from './lane.ts';

const MOST_RETURNS = 4;
const PATCH_CHARACTERS = 2500;

interface Tried {
  probe: Probe;
  /** Why it proves nothing. Its writer may read this. */
  broken?: string;
  /** How the checks got it wrong. It names checks, so only their author may read it. */
  missed?: Reason;
  /** Whether every check passed on a wrong fix, or one failed on the alternative. A crash or a hang is neither. */
  beatChecks?: boolean;
}

/** Of a probe that starts and passes the suite, `probe_broken` says that it passes too few checks in `detects`. */
const mendsTooLittle = ({ missed }: Tried) => missed?.code === 'probe_broken';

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
  /** Each kind goes back once for a second look, so that the writer cannot search for one that the checks stop. */
  private readonly questioned: Set<ProbeKind>;
  /** Kinds that went back in this try for mending less than they must. */
  private readonly foundIdle = new Set<ProbeKind>();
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

  /** Sound probes, and what the checks get wrong on them. */
  async test(
    kase: Case,
    checks: Check[],
  ): Promise<{ probes: Probe[]; reasons: Reason[]; warnings: string[] }> {
    this.warnings = [];
    this.foundIdle.clear();
    // An overreach is optional, and no change to the checks makes one of a fix that leaves the bug.
    const own = (await this.fromWriter(kase, checks)).filter(
      (tried) => !(tried.probe.kind === 'overreach' && mendsTooLittle(tried)),
    );
    const all = [...own, ...(await this.fromHunks(kase, checks, own))];
    const held = await this.run(this.distinct(await this.disputes.held(), all), kase, checks);
    all.push(...held.filter(({ broken }) => !broken));
    for (const { probe, beatChecks } of all) if (beatChecks) await this.disputes.hold(probe);
    const reasons: Reason[] = [];
    for (const { probe, missed } of all) if (missed) reasons.push(await this.advice(probe, missed));
    if (!own.some(({ probe }) => probe.kind === 'overreach'))
      this.warnings.push('The probe writer gave no sound overreach probe.');
    return { probes: all.map(({ probe }) => probe), reasons, warnings: this.warnings };
  }

  private async fromWriter(kase: Case, checks: Check[]): Promise<Tried[]> {
    let tried: Tried[] = [];
    this.written ??= await this.write();
    for (let returns = 0; ; returns++) {
      const { written } = this;
      const isSame = (a: Probe, b: Probe) => a.kind === b.kind && treeId(a.tree) === treeId(b.tree);
      const known = written.flatMap((probe) =>
        tried.filter((each) => isSame(each.probe, probe)).map((each) => ({ ...each, probe })),
      );
      const fresh = written.filter((probe) => !known.some((each) => each.probe === probe));
      for (const { probe, beatChecks } of tried) {
        const isWithdrawn = beatChecks && !written.some((each) => isSame(each, probe));
        if (isWithdrawn && (await this.stands(probe))) await this.disputes.hold(probe);
      }
      tried = [...known, ...(await this.run(fresh, kase, checks))];

      const faults = ProbeKind.options.flatMap(
        (kind) =>
          this.fault(
            kind,
            tried.find(({ probe }) => probe.kind === kind),
          ) ?? [],
      );
      if (!faults.length) return tried;
      if (returns === MOST_RETURNS) break;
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

  private fault(kind: ProbeKind, tried?: Tried): string | undefined {
    if (!tried) return `No ${kind} fix is saved. Write it, and call \`save_probe\`.`;
    if (tried.broken)
      return `The ${kind} fix proves nothing, because it does not start and pass the suite. Write it again. ${tried.broken}`;
    if (mendsTooLittle(tried)) {
      if (this.foundIdle.has(kind)) return undefined;
      this.foundIdle.add(kind);
      const what =
        kind === 'stub' ? "the report's example" : kind === 'partial' ? 'any input' : 'every input';
      return `As far as the checks show, the ${kind} fix does not mend the bug for ${what}, as it must. Try it. If it does, leave it; if not, write it again.`;
    }
    if (!tried.missed || this.questioned.has(kind)) return undefined;
    this.questioned.add(kind);
    return kind === 'alternative'
      ? 'The checks refuse the alternative fix. Compare it with the original code. If it behaves differently on any input, write it again; if not, leave it: then the checks are at fault.'
      : `The checks do not catch the ${kind} fix. Find an input on which it answers wrongly. If there is one, leave the fix as it is: you have found a hole in the checks. Write it again only if it is in fact right, or crashes or hangs.`;
  }

  /** A hunk undone alone is a partial fix if it leaves the bug. Where the checks say no, they cannot be their own judge. */
  private async fromHunks(kase: Case, checks: Check[], own: Tried[]): Promise<Tried[]> {
    const probes = eachHunkUndone(this.context.bench.host.tree, this.bug.source.tree).map(
      (tree, index): Probe => ({
        id: `partial-lab-${index + 1}`,
        kind: 'partial',
        tree,
        about: 'One hunk of the bug, undone alone.',
      }),
    );
    const kept: Tried[] = [];
    for (const tried of await this.run(this.distinct(probes, own), kase, checks)) {
      // One that crashes or hangs is half of a change, and nobody is there to mend it.
      if (!tried.broken && (!tried.missed || (tried.beatChecks && (await this.stands(tried.probe)))))
        kept.push(tried);
    }
    return kept;
  }

  private distinct(probes: Probe[], beside: Tried[]): Probe[] {
    const all = beside.map(({ probe }) => probe);
    for (const probe of probes)
      if (!whyNoProbe(probe.tree, this.context.bench.host.tree, this.bug.source.tree, all)) all.push(probe);
    return all.slice(beside.length);
  }

  private async stands(probe: Probe): Promise<boolean> {
    if (!(await this.disputes.isMistaken(probe))) return true;
    const ruling =
      probe.kind === 'alternative'
        ? 'failed a check, and the referee found it wrong'
        : 'passed every check, and the referee found it right';
    this.warnings.push(`The probe ${probe.id} was dropped: it ${ruling}.`);
    return false;
  }

  private async run(probes: Probe[], kase: Case, checks: Check[]): Promise<Tried[]> {
    if (!probes.length) return [];
    const { context, bug } = this;
    const { baseline } = context.bench;
    const copies = probes.map(({ kind, tree }) =>
      oneCopy(
        context,
        kind,
        { tree, reuseCacheFrom: kind === 'alternative' ? bug.source : cleanSource(context) },
        { suite: true, checks: true },
      ),
    );
    const ran = await runTrial(context, copies, kase.checks, checks);
    const triedOf = (probe: Probe, copy: ObservedCopy): Tried => {
      // Once the suite has run, any failure but the start's is of the checks' making, and its message may quote them.
      const broken =
        ((!copy.suite || copy.failure?.code === 'start_failed') && copy.failure?.message) ||
        suiteFaults(copy, baseline)
          .map(({ message }) => message)
          .join(' ');
      const [missed] = faultsSoFar([{ ...copy, spec: { ...copy.spec, id: `the ${probe.kind} probe` } }], {
        file: kase.file,
        checks,
        baseline,
      });
      const allPass = copy.rounds.flat().every(({ outcome }) => outcome === 'passed');
      const beatChecks =
        missed?.code === 'right_fix_refused' || (missed?.code === 'wrong_fix_accepted' && allPass);
      return broken ? { probe, broken } : { probe, missed, beatChecks };
    };
    return probes.flatMap((probe, index) => (ran[index] ? triedOf(probe, ran[index]) : []));
  }

  private async advice({ tree, about }: Probe, { code, message }: Reason): Promise<Reason> {
    const patch = clip(String(await makePatch(this.bug.source.tree, tree)), PATCH_CHARACTERS);
    const said =
      code === 'timeout'
        ? `${message} A check must end, by an assertion, whatever the app answers.`
        : message.replace(/, or mend the probe( if it is wrong)?/, '');
    return { code, message: `${said}\nThe probe${about && ` (${clip(about, 400)})`}:\n${patch}` };
  }
}
