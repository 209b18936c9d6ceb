// A lane whose author, probe writer and referee are models.
import { z } from 'zod';
import { ProbeKind } from '../../../contract/case.ts';
import {
  Agent,
  AgentGaveUp,
  AgentSession,
  contextBytes,
  editJournal,
  LaneEnded,
  prompt,
  runSuiteTool,
  tool,
  withWork,
  type Account,
  type AgentWork,
  type Model,
} from '../../agents/index.ts';
import { clip, someOf, subtree } from '../../core/index.ts';
import { whyNoProbe } from '../../source/index.ts';
import { authorTask, probeWriterTask, progressSections } from './brief.ts';
import {
  AUTHOR_FILES,
  buggySource,
  cleanSource,
  type AuthorProgress,
  type Bug,
  type Lane,
  type LaneContext,
  type Probe,
  type ProbeWriter,
  type SubmitTry,
} from './lane.ts';
import { tryChecks } from './try-checks.ts';

const MAX_REFEREE_STEPS = 4;
const HOW_TO_SUBMIT =
  'Try your work with `run_suite` and `run_checks`, which cost no try. Then call `submit`. If it is refused, you get advice.';

export interface ModelLaneOptions {
  author: Model;
  /** The model of the probe writer and the referee. Each has a conversation of its own. */
  probeAndRefereeModel: Model;
  caps: Pick<Account, 'jobCap' | 'laneCap'>;
  /** The limit on calls to a model, by the author, the probe writer and the referee together. */
  steps: number;
}

export class ModelLane implements Lane {
  protected readonly session: AgentSession;

  constructor(
    protected readonly context: LaneContext,
    protected readonly options: ModelLaneOptions,
  ) {
    const { caps, steps } = options;
    const stepLimitMessage = `The lane has used its ${steps} steps.`;
    this.session = new AgentSession({
      job: context.bench.job,
      lane: context.name,
      caps,
      steps,
      stepsUsed: context.stepsUsed,
      stepLimitMessage,
    });
  }

  async author(submit: SubmitTry, earlier: AuthorProgress): Promise<void> {
    const { context } = this;
    const { job, host } = context.bench;
    const container = this.session.createContainer(context.bench, 'author', {
      source: cleanSource(context),
      earlierWork: earlier.work,
    });
    const journalEdit = editJournal(job, context.name, host.tree);
    const tools = [
      container.bash(async (work) => {
        await context.checkpoints.save(AUTHOR_FILES, work);
        await journalEdit(work.edit.tree);
      }),
      runSuiteTool(context, container, 'buggy', ({ edit }) => buggySource(edit.tree)),
      tool('run_checks', 'Runs your checks once on clean code and once with your edit.', {}, () =>
        withWork(container, async ({ edit, caseFiles }) => ({
          text: await tryChecks(context, edit.tree, subtree(caseFiles, 'checks')),
        })),
      ),
      tool('submit', 'Hands in the bug and the case for admission. It costs a try.', {}, () =>
        withWork(container, async (work) => {
          const { advice, isOver } = await submit(work);
          return { text: advice, done: isOver, pin: true };
        }),
      ),
    ];
    try {
      const model = this.options.author;
      const system = `${prompt('author')}\n\n${HOW_TO_SUBMIT}`;
      const task = [await authorTask(context, contextBytes(model)), ...progressSections(earlier)].join(
        '\n\n',
      );
      const work = await this.session.converse({ role: 'author', model, system, task, tools });
      await work();
    } finally {
      await container.close();
    }
  }

  probeWriter(bug: Bug, saved: Probe[]): ProbeWriter {
    const { context } = this;
    const container = this.session.createContainer(context.bench, 'probe writer', { source: bug.source });
    const probes = new Map(saved.map((probe) => [probe.kind, probe]));
    const save = async ({ edit }: AgentWork, kind: ProbeKind, about = '') => {
      const others = [...probes.values()].filter((probe) => probe.kind !== kind);
      const why =
        edit.refused[0] ??
        whyNoProbe(edit.tree, context.bench.host.tree, bug.source.tree, others, 'Write something different');
      if (why) return { text: `Not saved: ${why}.` };
      probes.set(kind, { id: kind, kind, tree: edit.tree, about });
      await container.undo([...edit.changed, ...edit.ignored]);
      const leftOut = edit.ignored.length
        ? ` Left out, as tests or outside the source: ${someOf(edit.ignored)}.`
        : '';
      return { text: `Saved the ${kind} fix, and put the buggy code back.${leftOut}` };
    };
    const tools = [
      container.bash(),
      runSuiteTool(context, container, 'patched', ({ edit }) => ({
        tree: edit.tree,
        reuseCacheFrom: bug.source,
      })),
      tool(
        'save_probe',
        'Keeps your edit as the fix of this kind, in place of any earlier one, and puts the buggy code back.',
        {
          kind: ProbeKind,
          about: z.string().describe('For a wrong fix: an input on which it is wrong').optional(),
        },
        ({ kind, about }) => withWork(container, (work) => save(work, kind, about)),
      ),
      tool('submit', 'Hands in the saved fixes.', {}, () => ({
        text: `Handed in: ${[...probes.keys()].join(', ') || 'nothing'}.`,
        done: true,
      })),
    ];
    let agent: Agent | undefined;
    return {
      write: async (faults) => {
        const model = this.options.probeAndRefereeModel;
        const task = probeWriterTask(context, bug, contextBytes(model));
        agent ??= await this.session.startAgent({ role: 'probe writer', model, task, tools });
        // A writer that gives up without submitting still has the probes that it saved.
        await agent.work(faults).catch((error: unknown) => {
          if (!(error instanceof AgentGaveUp)) throw error;
        });
        return [...probes.values()];
      },
      close: () => container.close(),
    };
  }

  async referee(question: string): Promise<{ yes: boolean; reason: string }> {
    let verdict: { yes: boolean; reason: string } | undefined;
    const shape = { reason: z.string(), answer: z.enum(['yes', 'no']) };
    const answer = tool(
      'verdict',
      'Gives your answer, and the reason for it.',
      shape,
      ({ answer, reason }) => {
        verdict = { yes: answer === 'yes', reason };
        return { text: 'Noted.', done: true };
      },
    );
    const model = this.options.probeAndRefereeModel;
    const agent = await this.session.startAgent({
      role: 'referee',
      model,
      task: clip(question, contextBytes(model) / 2),
      tools: [answer],
      maxSteps: MAX_REFEREE_STEPS,
    });
    await agent.work().catch((error: unknown) => {
      if (!(error instanceof AgentGaveUp)) throw error;
    });
    if (verdict) return verdict;
    throw new LaneEnded(
      'unconfirmed',
      'The referee gave no verdict, so the case cannot be confirmed. Another model may referee better.',
    );
  }
}
