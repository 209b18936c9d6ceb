// A lane whose author is a command-line agent. Each run of it is one try.
import {
  AgentContainer,
  benchWith,
  contextBytes,
  editJournal,
  LaneEnded,
  prompt,
  runOutside,
  WorkUnreadable,
  type OutsideAgent,
} from '../../agents/index.ts';
import { authorTask } from './brief.ts';
import type { Lane, LaneContext } from './lane.ts';
import { ModelLane, type ModelLaneOptions } from './model-lane.ts';
import { cleanSource, copyName } from './trial.ts';

const HOW_TO_SUBMIT =
  'When you end, the lab takes your work as one try. If it is refused, you are started again with advice, and your files stay.';

export class OutsideLane extends ModelLane {
  constructor(
    seat: LaneContext,
    options: ModelLaneOptions,
    private readonly agent: OutsideAgent,
  ) {
    super(seat, options);
  }

  override async author(submit: Parameters<Lane['author']>[0]): Promise<void> {
    const { seat, agent } = this;
    const { job, host } = seat.bench;
    const { author: model, caps } = this.options;
    const bench = await benchWith(seat.bench, seat.sandbox, agent);
    const shop = new AgentContainer(bench, copyName(seat, 'author'), cleanSource(seat));
    const journalEdit = editJournal(job, seat.name, host.tree);
    const brief = [prompt('author'), HOW_TO_SUBMIT, await authorTask(seat, contextBytes(model))];
    try {
      for (let last: string[] = []; ;) {
        await runOutside(shop, agent, [...brief, ...last].join('\n\n'), {
          ...{ job, model, role: 'author', nameFor: this.nameFor, beforeStep: () => this.step() },
          account: { job: job.id, lane: seat.name, purpose: 'author', ...caps },
        });
        const work = await shop.read();
        await journalEdit(work.edit.tree);
        const { advice, isOver } = await submit(work);
        if (isOver) return;
        last = ['# Your last try', advice];
      }
    } catch (error) {
      throw error instanceof WorkUnreadable
        ? new LaneEnded('gave_up', `The author's files cannot be taken. ${error.message}`)
        : error;
    } finally {
      await shop.close();
    }
  }
}
