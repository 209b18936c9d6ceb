// A lane whose author is a command-line agent. Each run of it is one try.
import {
  benchWithAgent,
  contextBytes,
  editJournal,
  LaneEnded,
  prompt,
  WorkUnreadable,
  type CommandLineAgent,
} from '../../agents/index.ts';
import { authorTask, progressSections } from './brief.ts';
import { cleanSource, type AuthorProgress, type LaneContext, type SubmitTry } from './lane.ts';
import { ModelLane, type ModelLaneOptions } from './model-lane.ts';

const HOW_TO_SUBMIT =
  'When you end, the lab takes your work as one try. If it is refused, you are started again with advice, and your files stay.';

export class CommandLineLane extends ModelLane {
  constructor(
    context: LaneContext,
    options: ModelLaneOptions,
    private readonly agent: CommandLineAgent,
  ) {
    super(context, options);
  }

  override async author(submit: SubmitTry, earlier: AuthorProgress): Promise<void> {
    const { context, agent } = this;
    const { job, host } = context.bench;
    const { author: model } = this.options;
    const bench = await benchWithAgent(context.bench, context.sandbox, agent);
    const container = this.session.createContainer(bench, 'author', {
      source: cleanSource(context),
      earlierWork: earlier.work,
    });
    const journalEdit = editJournal(job, context.name, host.tree);
    const instructions = [prompt('author'), HOW_TO_SUBMIT, await authorTask(context, contextBytes(model))];
    try {
      for (let progress = earlier; ;) {
        const task = [...instructions, ...progressSections(progress)].join('\n\n');
        await this.session.runCommandLineAgent(container, agent, { role: 'author', model, task });
        const work = await container.read();
        await journalEdit(work.edit.tree);
        const { advice, isOver } = await submit(work);
        if (isOver) return;
        progress = { advice };
      }
    } catch (error) {
      throw error instanceof WorkUnreadable
        ? new LaneEnded('gave_up', `The author's files cannot be taken. ${error.message}`)
        : error;
    } finally {
      await container.close();
    }
  }
}
