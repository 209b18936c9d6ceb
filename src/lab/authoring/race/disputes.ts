// Probes that beat the checks. Neither their writer nor the author can withdraw one: only the referee can.
import { makePatch, treeId } from '../../core/index.ts';
import type { Lane, LaneContext, Probe } from './lane.ts';

export class Disputes {
  /** By tree id. They stay for all of the lane's later tries, whatever becomes of the bug. */
  private readonly held = new Map<string, Probe>();
  private readonly rulings = new Map<string, boolean>();

  constructor(
    private readonly context: LaneContext,
    private readonly lane: Lane,
  ) {}

  get probes(): Probe[] {
    return [...this.held.values()];
  }

  hold(probe: Probe): void {
    const key = treeId(probe.tree);
    if (!this.held.has(key)) this.held.set(key, { ...probe, id: `${probe.id}-kept-${this.held.size + 1}` });
  }

  /** Whether the probe is not what it was meant as. A referee in doubt says no, and the probe stands. */
  async isMistaken({ kind, tree }: Probe): Promise<boolean> {
    const { spec, bench } = this.context;
    const key = treeId(tree);
    const question = [
      `A bug was described so: ${spec.behavior}`,
      `This is how an attempt to fix it differs from the right code:\n${String(await makePatch(bench.host.tree, tree))}`,
      kind === 'alternative'
        ? 'Is there an input on which a user would see it behave differently from the right code?'
        : 'Is the bug wholly gone, with nothing else broken, on every input?',
    ];
    const answer = this.rulings.get(key) ?? (await this.lane.referee(question.join('\n\n'))).yes;
    this.rulings.set(key, answer);
    return answer;
  }
}
