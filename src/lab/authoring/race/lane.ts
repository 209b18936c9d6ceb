// What fills a lane. The race knows nothing of models: an outside agent, or a lane with none, fits here too.
import type { ProbeKind } from '../../../contract/case.ts';
import type { Spec } from '../../../contract/race.ts';
import type { AgentWork, NamedBench } from '../../agents/index.ts';
import type { Checkpoints, Tree } from '../../core/index.ts';
import type { BuildInput, SandboxChoice } from '../../engine/index.ts';

/** One lane's place in a race. The signal of the bench's job stops the lane. */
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
  /** Builds the case, and submits it until the lab says that it is over. */
  author(submit: SubmitTry, earlier: AuthorProgress): Promise<void>;
  /** Gets the bug and its report. Nothing of the checks may reach it. `saved` are its probes from an earlier job. */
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
  /** Its file's name, without `.patch`. */
  id: string;
  kind: ProbeKind;
  tree: Tree;
  /** What its writer says that it does. */
  about: string;
}

export interface ProbeWriter {
  /** All its probes, one of a kind. Each later call says what is wrong with the last ones. */
  write(faults?: string): Promise<Probe[]>;
  close(): Promise<void>;
}

export const cleanSource = ({ bench }: LaneContext): BuildInput => ({
  tree: bench.host.tree,
  saveCacheAs: 'clean',
});

export const buggySource = (tree: Tree): BuildInput => ({ tree, saveCacheAs: 'buggy' });
