// One lane's use of models: its step limit, its account, its clock, and the agents that it starts.
import type { AgentRole } from '../../../contract/model.ts';
import { failureCause, type RunningJob } from '../../core/index.ts';
import type { Bench } from '../../engine/index.ts';
import { Agent, AgentGaveUp } from '../agent/agent.ts';
import { AgentContainer, type ContainerContents } from '../agent/container.ts';
import { createAgentNamer } from '../agent/journal.ts';
import type { Tool } from '../agent/tool.ts';
import type { CommandLineAgent } from '../gateway/agents.ts';
import { runBehindGateway } from '../gateway/run-agent.ts';
import type { Account } from '../ledger/caps.ts';
import type { Model } from '../model/model.ts';
import { prompt } from '../model/structured.ts';
import type { SessionClock } from './clock.ts';
import { LaneEnded } from './ending.ts';
import { copyName } from './trial-copies.ts';

export interface SessionOptions {
  job: RunningJob;
  lane: string;
  caps: Pick<Account, 'jobCap' | 'laneCap'>;
  /** The limit on calls to a model, by all of the session's agents together. */
  steps: number;
  /** The calls that the lane made in the jobs that this job resumed. */
  stepsUsed?: number;
  /** The lane's last message if it reaches that limit. */
  stepLimitMessage: string;
  /** The session's own time limit. Without one, only the job's signal stops it. */
  clock?: SessionClock;
}

export interface AgentTask {
  role: AgentRole;
  model: Model;
  /** By default, the prompt that is named after the role. */
  system?: string;
  task: string;
  tools: Tool[];
  /** A lower step limit for this agent alone, at which it gives up. */
  maxSteps?: number;
}

/** Lets an agent work until a tool says that it is done. Call it again, with a message, to continue. */
export type Conversation = (message?: string) => Promise<void>;

export class AgentSession {
  /** The job, with a signal that also aborts when the session's time is up. */
  readonly job: RunningJob;
  /** The lane's name. */
  readonly name: string;
  /** Whether a model has answered yet. Until then, nothing about the model has been measured. */
  hasAnswer = false;
  private readonly nameFor = createAgentNamer();
  private stepsUsed: number;

  constructor(private readonly limits: SessionOptions) {
    const { job, lane, clock } = limits;
    this.name = lane;
    this.stepsUsed = limits.stepsUsed ?? 0;
    this.job = {
      ...job,
      signal: clock ? AbortSignal.any([job.signal, clock.signal]) : job.signal,
      onCall: () => {
        const onEnd = clock?.onCall();
        return (end) => {
          this.hasAnswer ||= end === 'answered';
          onEnd?.(end);
        };
      },
    };
  }

  /** Returns a container that starts on first use, and that the caller must close. `purpose` goes into its copy's name. */
  createContainer(bench: Bench, purpose: string, contents: ContainerContents): AgentContainer {
    return new AgentContainer({ ...bench, job: this.job }, copyName(this, purpose), contents);
  }

  /** Starts an agent of the lab's own. Its `work` throws `AgentGaveUp` if the model stops calling tools. */
  startAgent({
    role,
    system = prompt(role.replace(' ', '-')),
    maxSteps,
    ...rest
  }: AgentTask): Promise<Agent> {
    let ownSteps = 0;
    return Agent.start({
      ...rest,
      job: this.job,
      role,
      system,
      name: this.nameFor(role),
      account: this.account(role),
      beforeStep: () => {
        if (ownSteps++ === maxSteps) throw new AgentGaveUp();
        this.countStep();
      },
    });
  }

  /** As `startAgent`, for an agent that the lane cannot do without: if it gives up, the lane ends. */
  async converse(task: AgentTask): Promise<Conversation> {
    const agent = await this.startAgent(task);
    return (message) =>
      agent.work(message).catch((error: unknown) => {
        throw error instanceof AgentGaveUp
          ? new LaneEnded('gave_up', `The ${task.role} stopped working: ${error.message}`)
          : error;
      });
  }

  /** Runs a command-line agent under the same limits, and returns its exit code. */
  runCommandLineAgent(
    container: AgentContainer,
    agent: CommandLineAgent,
    { role, model, task }: Pick<AgentTask, 'role' | 'model' | 'task'>,
  ): Promise<number> {
    return runBehindGateway(container, agent, task, {
      job: this.job,
      model,
      role,
      nameFor: this.nameFor,
      account: this.account(role),
      beforeStep: () => this.countStep(),
    });
  }

  /** Returns the real cause of an error that the session's work threw: a stop, the time limit or the provider. */
  causeOf(thrown: unknown): unknown {
    const cause = failureCause(this.job, thrown);
    return this.limits.clock ? this.limits.clock.causeOf(cause) : cause;
  }

  private account(purpose: AgentRole): Account & { lane: string } {
    const { id, resumedJobs } = this.job;
    return { job: id, resumedJobs, lane: this.name, purpose, ...this.limits.caps };
  }

  private countStep(): void {
    const { steps, stepLimitMessage } = this.limits;
    if (this.stepsUsed++ >= steps) throw new LaneEnded('step_cap', stepLimitMessage);
  }
}
