// A lane whose author, probe writer and referee are models.
import { z } from 'zod';
import { ProbeKind } from '../../../contract/case.ts';
import type { AgentRole } from '../../../contract/model.ts';
import {
  Agent,
  AgentContainer,
  AgentGaveUp,
  clip,
  contextBytes,
  editJournal,
  LaneEnded,
  namer,
  prompt,
  tool,
  WorkUnreadable,
  type Account,
  type AgentWork,
  type Model,
  type Tool,
  type ToolResult,
} from '../../agents/index.ts';
import { someOf, subtree } from '../../core/index.ts';
import { authorTask, probeWriterTask } from './brief.ts';
import type { Bug, Lane, LaneContext, Probe, ProbeWriter } from './lane.ts';
import { whyNoProbe } from './probes.ts';
import { buggySource, cleanSource, copyName, tryChecks, trySuite } from './trial.ts';

const ANSWER_CHARACTERS = 16_000;
const REFEREE_STEPS = 4;
const HOW_TO_SUBMIT =
  'Try your work with `run_suite` and `run_checks`, which cost no try. Then call `submit`. If it is refused, you get advice.';

export interface ModelLaneOptions {
  author: Model;
  /** Writes the probes and referees, each in a conversation of its own. */
  second: Model;
  caps: Pick<Account, 'jobCap' | 'laneCap'>;
  /** Calls to a model, by all three together. */
  steps: number;
}

export class ModelLane implements Lane {
  private steps = 0;
  protected readonly nameFor = namer();

  constructor(
    protected readonly seat: LaneContext,
    protected readonly options: ModelLaneOptions,
  ) {}

  async author(submit: Parameters<Lane['author']>[0]): Promise<void> {
    const { seat } = this;
    const { job, host } = seat.bench;
    const shop = new AgentContainer(seat.bench, copyName(seat, 'author'), cleanSource(seat));
    const journalEdit = editJournal(job, seat.name, host.tree);
    const tools = [
      shop.bash(({ edit }) => journalEdit(edit.tree)),
      tool('run_suite', "Runs the app's suite on a fresh copy with your edit.", {}, () =>
        withWork(shop, async ({ edit }) => ({
          text: await trySuite(seat, 'buggy', buggySource(edit.tree)),
        })),
      ),
      tool('run_checks', 'Runs your checks once on clean code and once with your edit.', {}, () =>
        withWork(shop, async ({ edit, caseFiles }) => ({
          text: await tryChecks(seat, edit.tree, subtree(caseFiles, 'checks')),
        })),
      ),
      tool('submit', 'Hands in the bug and the case for admission. It costs a try.', {}, () =>
        withWork(shop, async (work) => {
          const { advice, isOver } = await submit(work);
          return { text: advice, done: isOver, pin: true };
        }),
      ),
    ];
    try {
      const task = await authorTask(seat, contextBytes(this.options.author));
      await (await this.start('author', `${prompt('author')}\n\n${HOW_TO_SUBMIT}`, task, tools)).work();
    } catch (error) {
      throw error instanceof AgentGaveUp
        ? new LaneEnded('gave_up', `The author stopped working: ${error.message}`)
        : error;
    } finally {
      await shop.close();
    }
  }

  probeWriter(bug: Bug): ProbeWriter {
    const { seat } = this;
    const shop = new AgentContainer(seat.bench, copyName(seat, 'probe writer'), bug.source);
    const probes = new Map<ProbeKind, Probe>();
    const save = async ({ edit }: AgentWork, kind: ProbeKind, about = '') => {
      const others = [...probes.values()].filter((probe) => probe.kind !== kind);
      const why = edit.refused[0] ?? whyNoProbe(edit.tree, seat.bench.host.tree, bug.source.tree, others);
      if (why) return { text: `Not saved: ${why}.` };
      probes.set(kind, { id: kind, kind, tree: edit.tree, about });
      await shop.undo([...edit.changed, ...edit.ignored]);
      const leftOut = edit.ignored.length
        ? ` Left out, as tests or outside the source: ${someOf(edit.ignored)}.`
        : '';
      return { text: `Saved the ${kind} fix, and put the buggy code back.${leftOut}` };
    };
    const tools = [
      shop.bash(),
      tool('run_suite', "Runs the app's suite on a fresh copy with your edit.", {}, () =>
        withWork(shop, async ({ edit }) => ({
          text: await trySuite(seat, 'patched', { tree: edit.tree, reuseCacheFrom: bug.source }),
        })),
      ),
      tool(
        'save_probe',
        'Keeps your edit as the fix of this kind, in place of any earlier one, and puts the buggy code back.',
        {
          kind: ProbeKind,
          about: z.string().describe('For a wrong fix: an input on which it is wrong').optional(),
        },
        ({ kind, about }) => withWork(shop, (work) => save(work, kind, about)),
      ),
      tool('submit', 'Hands in the saved fixes.', {}, () => ({
        text: `Handed in: ${[...probes.keys()].join(', ') || 'nothing'}.`,
        done: true,
      })),
    ];
    let agent: Agent | undefined;
    return {
      write: async (faults) => {
        agent ??= await this.start(
          'probe writer',
          prompt('probe-writer'),
          probeWriterTask(seat, bug, contextBytes(this.options.second)),
          tools,
        );
        // One that stops without handing in has still saved what it saved.
        await agent.work(faults).catch((error: unknown) => {
          if (!(error instanceof AgentGaveUp)) throw error;
        });
        return [...probes.values()];
      },
      close: () => shop.close(),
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
    const last = this.steps + REFEREE_STEPS;
    const agent = await this.start(
      'referee',
      prompt('referee'),
      clip(question, contextBytes(this.options.second) / 2),
      [answer],
      () => {
        if (this.steps === last) throw new AgentGaveUp();
      },
    );
    await agent.work().catch((error: unknown) => {
      if (!(error instanceof AgentGaveUp)) throw error;
    });
    if (verdict) return verdict;
    throw new LaneEnded(
      'unconfirmed',
      'The referee gave no verdict, so the case cannot be confirmed. Another model may referee better.',
    );
  }

  private start(
    role: AgentRole,
    system: string,
    task: string,
    tools: Tool[],
    check?: () => void,
  ): Promise<Agent> {
    const { seat, options } = this;
    const { job } = seat.bench;
    return Agent.start({
      job,
      model: role === 'author' ? options.author : options.second,
      account: { job: job.id, lane: seat.name, purpose: role, ...options.caps },
      role,
      name: this.nameFor(role),
      system,
      task,
      tools,
      beforeStep: () => {
        check?.();
        this.step();
      },
    });
  }

  protected step(): void {
    const { steps } = this.options;
    if (this.steps++ >= steps) throw new LaneEnded('step_cap', `The lane has used its ${steps} steps.`);
  }
}

export async function withWork(
  shop: AgentContainer,
  use: (work: AgentWork) => Promise<ToolResult>,
): Promise<ToolResult> {
  const work = await shop.read().catch((error: unknown) => {
    if (error instanceof WorkUnreadable) return error;
    throw error;
  });
  if (work instanceof WorkUnreadable) return { text: work.message };
  const answer = await use(work);
  return { ...answer, text: clip(answer.text, ANSWER_CHARACTERS) };
}
