// Probes that the checks judged wrongly. Only the referee can withdraw one: its writer and the author cannot.
import { makePatch, runOnce, treeId } from '../../core/index.ts';
import type { Lane, LaneContext, Probe } from './lane.ts';

const HELD = 'disputed probes';

/** The probes and the rulings are kept in the lane's checkpoints, so that they outlast a stop of the race. */
export class Disputes {
  constructor(
    private readonly context: LaneContext,
    private readonly lane: Lane,
  ) {}

  /** Returns the held probes. They stay for all of the lane's later tries, even if the bug changes. */
  async held(): Promise<Probe[]> {
    return (await this.context.checkpoints.load<Probe[]>(HELD)) ?? [];
  }

  async hold(probe: Probe): Promise<void> {
    const held = await this.held();
    if (held.some(({ tree }) => treeId(tree) === treeId(probe.tree))) return;
    await this.context.checkpoints.save(HELD, [
      ...held,
      { ...probe, id: `${probe.id}-kept-${held.length + 1}` },
    ]);
  }

  /**
   * Asks the referee whether the probe is not of its declared kind. A referee in doubt says no, and the probe
   * stands.
   */
  async isMistaken({ kind, tree }: Probe): Promise<boolean> {
    const { spec, bench, checkpoints } = this.context;
    const question = [
      `A bug was described so: ${spec.behavior}`,
      `This is how an attempt to fix it differs from the right code:\n${String(await makePatch(bench.host.tree, tree))}`,
      kind === 'alternative'
        ? 'Is there an input on which a user would see it behave differently from the right code?'
        : 'Is the bug wholly gone, with nothing else broken, on every input?',
    ];
    const ruling = await runOnce(checkpoints, `ruling on ${treeId(tree)}`, () =>
      this.lane.referee(question.join('\n\n')),
    );
    return ruling.yes;
  }
}
