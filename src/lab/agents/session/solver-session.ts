// The session of an agent that fixes a bug: one container with the buggy app and its report, under a time limit.
import { clip, plural, treeOf, type Tree } from '../../core/index.ts';
import type { BuildInput } from '../../engine/index.ts';
import { contextBytes } from '../agent/agent.ts';
import type { AgentContainer } from '../agent/container.ts';
import { editJournal } from '../agent/journal.ts';
import type { Tool } from '../agent/tool.ts';
import type { Model } from '../model/model.ts';
import { SessionClock } from './clock.ts';
import { howItRuns } from './how-it-runs.ts';
import { AgentSession, type SessionOptions } from './session.ts';
import { runSuiteTool } from './tools.ts';
import type { NamedBench } from './trial-copies.ts';

export interface SolverSessionOptions
  extends NamedBench, Pick<SessionOptions, 'caps' | 'steps' | 'stepsUsed'> {
  report: string;
  /** The text of RUNNING.md, which says how to run the app. */
  runningGuide: string;
  minutes: number;
  /** The time that the solver used in the jobs that this job resumed. */
  msUsed?: number;
}

/** The bench's host has the buggy tree, so nothing in the session can reach the clean code or the checks. */
export class SolverSession extends AgentSession implements NamedBench {
  readonly bench: NamedBench['bench'];
  readonly buggy: BuildInput;
  readonly container: AgentContainer;
  readonly clock: SessionClock;
  readonly journalEdit: (app: Tree) => Promise<void>;
  private readonly report: string;
  private isOpen = false;

  constructor(options: SolverSessionOptions) {
    const { name, bench, report, runningGuide, caps, steps, stepsUsed, minutes, msUsed } = options;
    const { job, host } = bench;
    const clock = new SessionClock(minutes, { msUsed });
    const stepLimitMessage = `It has used its ${plural(steps, 'step')}.`;
    super({ job, lane: name, caps, steps, stepsUsed, stepLimitMessage, clock });
    this.clock = clock;
    this.report = report;
    this.bench = { ...bench, job: this.job };
    this.buggy = { tree: host.tree, saveCacheAs: 'buggy' };
    const documents = treeOf({ 'REPORT.md': report, 'RUNNING.md': runningGuide });
    this.container = this.createContainer(bench, 'solver', { source: this.buggy, documents });
    this.journalEdit = editJournal(job, name, host.tree);
  }

  /** Starts the container and then the clock, so that no install or build counts against the solver's time. Later calls do nothing. */
  async open(): Promise<void> {
    if (this.isOpen) return;
    this.isOpen = true;
    await this.container.read();
    this.clock.start();
  }

  async close(): Promise<void> {
    this.clock.stop();
    await this.container.close();
  }

  /** Returns an agent's task: the report, how the app runs, and any further sections by their headings. */
  taskText(model: Model, sections: Record<string, string | undefined> = {}): string {
    const maxBytes = contextBytes(model);
    const furtherSections = Object.entries(sections).flatMap(([heading, text]) =>
      text ? `# ${heading}\n${clip(text, maxBytes / 8)}` : [],
    );
    return [
      `# The report\n${clip(this.report, maxBytes / 4)}`,
      howItRuns(this.bench.host, maxBytes / 16),
      ...furtherSections,
    ].join('\n\n');
  }

  /** The `bash` and `run_suite` tools. `onEdit` gets the app after each command. */
  editingTools(onEdit?: (app: Tree) => Promise<void>): Tool[] {
    const { container } = this;
    return [
      container.bash(async () => {
        const { app } = container;
        await onEdit?.(app);
        await this.journalEdit(app);
      }),
      runSuiteTool(this, container, 'patched', () => ({ tree: container.app })),
    ];
  }
}
