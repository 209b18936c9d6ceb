// One solver's place: a container with the buggy app and its report, and what it may spend.
import type { JobEvent, LaneStage } from '../../../contract/events.ts';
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
  type Account,
  type Model,
  type Tool,
} from '../../agents/index.ts';
import { copyName, howItRuns, trySuite, withWork, type NamedBench } from '../../authoring/index.ts';
import { failureCause, plural, treeOf, type Tree } from '../../core/index.ts';
import type { BuildInput } from '../../engine/index.ts';
import { runningGuide } from '../../proof/index.ts';
import { AttemptClock } from './clock.ts';

export interface SolverSessionOptions extends NamedBench {
  report: string;
  caps: Pick<Account, 'jobCap' | 'laneCap'>;
  steps: number;
  minutes: number;
}

/** The host of its bench has the buggy tree, so nothing here can reach the clean code or the checks. */
export class SolverSession implements NamedBench {
  readonly name: string;
  readonly bench: NamedBench['bench'];
  readonly buggy: BuildInput;
  readonly shop: AgentContainer;
  readonly nameFor = namer();
  readonly journalEdit: (app: Tree) => Promise<void>;
  /** Whether a model has answered. Until one has, nothing of the solver has been measured. */
  hasAnswer = false;
  private readonly clock: AttemptClock;
  private steps = 0;

  constructor(private readonly options: SolverSessionOptions) {
    const { job, host } = options.bench;
    this.name = options.name;
    this.clock = new AttemptClock(options.minutes);
    const emit = (event: JobEvent) => {
      if (event.type === 'message' && event.call) this.hasAnswer = true;
      job.emit(event);
    };
    this.bench = {
      ...options.bench,
      job: {
        ...job,
        emit,
        onCall: this.clock.onCall,
        signal: AbortSignal.any([job.signal, this.clock.signal]),
      },
    };
    this.buggy = { tree: host.tree, saveCacheAs: 'buggy' };
    const papers = treeOf({
      'REPORT.md': options.report,
      'RUNNING.md': runningGuide(host.file, { isCollected: true }),
    });
    this.shop = new AgentContainer(this.bench, copyName(this, 'desk'), this.buggy, papers);
    this.journalEdit = editJournal(job, this.name, host.tree);
  }

  /** The time limit counts from here, so that no install or build is held against the solver. */
  async open(): Promise<void> {
    await this.shop.read();
    this.clock.start();
  }

  /** What really ended the work that threw this. */
  causeOf(error: unknown): unknown {
    return this.clock.causeOf(failureCause(this.bench.job, error));
  }

  async close(): Promise<void> {
    this.clock.stop();
    await this.shop.close();
  }

  enter(stage: LaneStage, pass = 1): void {
    this.bench.job.emit({ type: 'lane_stage', lane: this.name, try: pass, stage });
  }

  /** Counts a call to a model, and throws if there may be no more. */
  readonly step = (): void => {
    const { steps } = this.options;
    if (this.steps++ >= steps) throw new LaneEnded('step_cap', `It has used its ${plural(steps, 'step')}.`);
  };

  account(purpose: AgentRole): Account & { lane: string } {
    return { job: this.bench.job.id, lane: this.name, purpose, ...this.options.caps };
  }

  /** The report, how the app runs, and any further sections by their headings. */
  brief(model: Model, sections: Record<string, string | undefined> = {}): string {
    const room = contextBytes(model);
    const more = Object.entries(sections).flatMap(([heading, text]) =>
      text ? `# ${heading}\n${clip(text, room / 8)}` : [],
    );
    return [
      `# The report\n${clip(this.options.report, room / 4)}`,
      howItRuns(this.bench.host, room / 16),
      ...more,
    ].join('\n\n');
  }

  /** Starts a conversation with the prompt that is named after its role. Each call of the answer works until a tool is done. */
  async converse(
    role: AgentRole,
    model: Model,
    task: string,
    tools: Tool[],
  ): Promise<(message?: string) => Promise<void>> {
    const agent = await Agent.start({
      ...{ job: this.bench.job, model, role, task, tools, name: this.nameFor(role), beforeStep: this.step },
      account: this.account(role),
      system: prompt(role.replace(' ', '-')),
    });
    return (message) =>
      agent.work(message).catch((error: unknown) => {
        throw error instanceof AgentGaveUp
          ? new LaneEnded('gave_up', `The ${role} stopped working: ${error.message}`)
          : error;
      });
  }

  /** A shell, and the suite on a fresh copy. */
  get editingTools(): Tool[] {
    const { shop } = this;
    return [
      shop.bash(() => this.journalEdit(shop.app)),
      tool('run_suite', "Runs the app's suite on a fresh copy with your edit.", {}, () =>
        withWork(shop, async () => ({ text: await trySuite(this, 'patched', this.sourceOf(shop.app)) })),
      ),
    ];
  }

  sourceOf(tree: Tree): BuildInput {
    return { tree };
  }
}
