// Gets probes for a bug, and works out whose fault it is when one ends the wrong way.
import { ProbeKind, type Check } from '../../contract/case.ts';
import type { Reason } from '../../contract/verdict.ts';
import { clip } from '../agent/window.ts';
import type { Case } from '../case/case.ts';
import { withoutComments } from '../detect/files.ts';
import { fileChanges, squeeze } from '../patch/changes.ts';
import { makePatch } from '../patch/make.ts';
import { suiteFaults, type Ran } from '../plan/faults.ts';
import { judge } from '../qualify/judge.ts';
import { treeId, type Tree } from '../tree/tree.ts';
import { eachHunkUndone } from './hunks.ts';
import { LaneEnded, type Bug, type Lane, type Probe, type ProbeWriter, type Seat } from './lane.ts';
import { cleanSource, oneCopy, runTrial } from './trial.ts';

const MOST_RETURNS = 4;
const PATCH_CHARACTERS = 2500;

/** Why this tree tests nothing, if so. Comments and layout make no difference. */
export function whyNoProbe(tree: Tree, clean: Tree, buggy: Tree, others: Probe[]): string | undefined {
  const code = (text: string) => squeeze(withoutComments(text));
  const equals = (other: Tree) =>
    fileChanges(other, tree).every(({ before, after }) => code(before) === code(after));
  if (equals(buggy)) return 'no code in the source has changed';
  if (equals(clean)) return 'it is the original code again. Write something different';
  const twin = others.find((other) => equals(other.tree));
  return twin && `it is the same as the ${twin.kind} fix`;
}

interface Tried {
  probe: Probe;
  /** Why it proves nothing. Its writer may read this. */
  broken?: string;
  /** How the checks got it wrong. It names checks, so only their author may read it. */
  missed?: Reason;
}

/** The probes of one bug. They stay the same while the author mends the checks. */
export class Probes {
  private readonly writer: ProbeWriter;
  private written: Probe[] | undefined;
  /** Each kind goes back once for a second look, so that the writer cannot search for one that the checks stop. */
  private readonly questioned = new Set<ProbeKind>();
  private readonly leavesBug = new Map<string, boolean>();

  constructor(
    private readonly seat: Seat,
    private readonly lane: Lane,
    readonly bug: Bug,
  ) {
    this.writer = lane.probeWriter(bug);
  }

  close(): Promise<void> {
    return this.writer.close();
  }

  /** Sound probes, and what the checks get wrong on them. */
  async test(
    kase: Case,
    checks: Check[],
  ): Promise<{ probes: Probe[]; reasons: Reason[]; warnings: string[] }> {
    const own = await this.fromWriter(kase, checks);
    const all = [...own, ...(await this.fromHunks(kase, checks, own))];
    const reasons: Reason[] = [];
    for (const { probe, missed } of all) if (missed) reasons.push(await this.advice(probe, missed));
    const hasOverreach = own.some(({ probe }) => probe.kind === 'overreach');
    const warnings = hasOverreach ? [] : ['The probe writer gave no sound overreach probe.'];
    return { probes: all.map(({ probe }) => probe), reasons, warnings };
  }

  private async fromWriter(kase: Case, checks: Check[]): Promise<Tried[]> {
    let tried: Tried[] = [];
    this.written ??= await this.writer.write();
    for (let returns = 0; ; returns++) {
      const { written } = this;
      const isSame = (a: Probe, b: Probe) => a.kind === b.kind && treeId(a.tree) === treeId(b.tree);
      const known = written.flatMap((probe) =>
        tried.filter((each) => isSame(each.probe, probe)).map((each) => ({ ...each, probe })),
      );
      const fresh = written.filter((probe) => !known.some((each) => each.probe === probe));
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
      this.written = await this.writer.write(`${faults.join('\n\n')}\n\nThen call \`submit\` again.`);
    }
    const sound = tried.filter(({ broken }) => !broken);
    const lacking = ProbeKind.options.filter(
      (kind) => kind !== 'overreach' && !sound.some(({ probe }) => probe.kind === kind),
    );
    if (!lacking.length) return sound;
    throw new LaneEnded(
      'no_probes',
      `The probe writer gave no sound ${lacking.join(' or ')} probe. The author is not at fault: another --probe-model may do better.`,
    );
  }

  private fault(kind: ProbeKind, tried?: Tried): string | undefined {
    if (!tried) return `No ${kind} fix is saved. Write it, and call \`save_probe\`.`;
    if (tried.broken)
      return `The ${kind} fix proves nothing, because it does not start and pass the suite. Write it again. ${tried.broken}`;
    if (!tried.missed || this.questioned.has(kind)) return undefined;
    this.questioned.add(kind);
    return kind === 'alternative'
      ? 'The checks refuse the alternative fix. Compare it with the original code. If it behaves differently on any input, write it again; if not, leave it: then the checks are at fault.'
      : `The checks do not catch the ${kind} fix. Find an input on which it answers wrongly. If there is one, leave the fix as it is: you have found a hole in the checks. Write it again only if it is in fact right, or crashes or hangs.`;
  }

  /** A hunk undone alone is a partial fix if it leaves the bug. Where the checks say no, they cannot be their own judge. */
  private async fromHunks(kase: Case, checks: Check[], own: Tried[]): Promise<Tried[]> {
    const clean = this.seat.bench.host.tree;
    const buggy = this.bug.source.tree;
    const probes: Probe[] = [];
    for (const [index, tree] of eachHunkUndone(clean, buggy).entries()) {
      if (whyNoProbe(tree, clean, buggy, [...own.map(({ probe }) => probe), ...probes])) continue;
      probes.push({
        id: `partial-lab-${index + 1}`,
        kind: 'partial',
        tree,
        about: 'One hunk of the bug, undone alone.',
      });
    }
    const kept: Tried[] = [];
    for (const tried of await this.run(probes, kase, checks)) {
      if (!tried.broken && (!tried.missed || (await this.isStillBuggy(tried.probe)))) kept.push(tried);
    }
    return kept;
  }

  private async isStillBuggy({ id, tree }: Probe): Promise<boolean> {
    const { spec, bench } = this.seat;
    const question = async () =>
      `A bug was described so: ${spec.behavior}\n\nThis change to the right code made it:\n${this.bug.patch}\n` +
      `Now only this part of the change is left:\n${String(await makePatch(bench.host.tree, tree))}\n` +
      'Does a user still meet the described bug, on any input?';
    const answer = this.leavesBug.get(id) ?? (await this.lane.referee(await question())).yes;
    this.leavesBug.set(id, answer);
    return answer;
  }

  private async run(probes: Probe[], kase: Case, checks: Check[]): Promise<Tried[]> {
    if (!probes.length) return [];
    const { seat, bug } = this;
    const { baseline } = seat.bench;
    const copies = probes.map(({ kind, tree }) =>
      oneCopy(
        seat,
        kind,
        { tree, after: kind === 'alternative' ? bug.source : cleanSource(seat) },
        { suite: true, checks: true },
      ),
    );
    const ran = await runTrial(seat, copies, kase.checks, checks);
    const triedOf = (probe: Probe, copy: Ran): Tried => {
      // Once the suite has run, a failure is of the checks' making, and its message may quote them.
      const broken =
        (!copy.suite && copy.failure?.message) || Object.values(suiteFaults(copy, baseline)).join(' ');
      const [missed] = judge([{ ...copy, spec: { ...copy.spec, id: `the ${probe.kind} probe` } }], {
        file: kase.file,
        checks,
        baseline,
      });
      return broken ? { probe, broken } : { probe, missed };
    };
    return probes.flatMap((probe, index) => (ran[index] ? triedOf(probe, ran[index]) : []));
  }

  private async advice({ tree, about }: Probe, { code, message }: Reason): Promise<Reason> {
    const patch = clip(String(await makePatch(this.bug.source.tree, tree)), PATCH_CHARACTERS);
    const said =
      code === 'timeout'
        ? `${message} A check must end, by an assertion, whatever the app answers.`
        : message.replace(', or mend the probe if it is wrong', '');
    return { code, message: `${said}\nThe probe${about && ` (${clip(about, 400)})`}:\n${patch}` };
  }
}
