// The interface of a lane. The race knows nothing of models, so a command-line agent or the walk can implement it
// too.
import type { ProbeKind } from '../../../contract/case.ts';
import type { Spec } from '../../../contract/race.ts';
import type { AgentWork, NamedBench } from '../../agents/index.ts';
import type { Checkpoints, Tree } from '../../core/index.ts';
import type { BuildInput, SandboxChoice } from '../../engine/index.ts';

/** What a lane gets from its race. The signal of the bench's job stops the lane. */
export interface LaneContext extends NamedBench {
  spec: Spec;
  sandbox: SandboxChoice;
  tries: number;
  /** The lane's own checkpoints, from which a later job resumes it. */
  checkpoints: Checkpoints;
  /** The calls to a model that the lane made in earlier jobs. */
  stepsUsed: number;
}

/** Hands in one try. `isOver` says that the lane has won, or has no try left. */
export type SubmitTry = (work: AgentWork) => Promise<{ advice: string; isOver: boolean }>;

/** Where an author had got to when an earlier job stopped. Both parts are absent at the start of a race. */
export interface AuthorProgress {
  work?: AgentWork;
  /** The advice on its last try. */
  advice?: string;
}

/** The name of the checkpoint that holds the author's newest `AgentWork`. */
export const AUTHOR_FILES = 'files';

export interface Lane {
  /** Builds the case, and submits it until `submit` says that the lane is over. */
  author(submit: SubmitTry, earlier: AuthorProgress): Promise<void>;
  /**
   * Returns a probe writer for the bug, which must never see the checks. `saved` are its probes from an earlier job.
   */
  probeWriter(bug: Bug, saved: Probe[]): ProbeWriter;
  /** Answers a question with yes or no. */
  referee(question: string): Promise<{ yes: boolean; reason: string }>;
}

export interface Bug {
  source: BuildInput;
  patch: string;
  report: string;
}

export interface Probe {
  /** The probe's file name, without `.patch`. */
  id: string;
  kind: ProbeKind;
  tree: Tree;
  /** The writer's description of the probe. */
  about: string;
}

export interface ProbeWriter {
  /**
   * Returns all of the writer's probes, one of each kind. On later calls, `faults` says what is wrong with the last
   * ones.
   */
  write(faults?: string): Promise<Probe[]>;
  close(): Promise<void>;
}

export const cleanSource = ({ bench }: LaneContext): BuildInput => ({
  tree: bench.host.tree,
  saveCacheAs: 'clean',
});

export const buggySource = (tree: Tree): BuildInput => ({ tree, saveCacheAs: 'buggy' });
