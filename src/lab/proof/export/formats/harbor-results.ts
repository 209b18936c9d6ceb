// Reads a job folder that Harbor wrote. An agent could write to parts of it, so links are never followed.
import { lstat, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import {
  codeOf,
  compareText,
  inMiB,
  InputError,
  isFolder,
  LIMITS,
  messageOf,
  parseJson,
  refusedPatch,
  validated,
} from '../../../core/index.ts';
import { COLLECTED_PATCH } from '../../verifier/index.ts';

export interface HarborTrial {
  /** The task's name less its organisation: a `Task`'s id, if Bugwalk wrote the task. */
  task: string;
  trial: string;
  agent: string;
  /** With its provider, as Harbor's `--model` takes it. */
  model?: string;
  /** The reward that Harbor reported. The lab relies only on its own grade of `patch`. */
  reward?: number;
  exception?: {
    type: string;
    message: string;
    /** False for the agent's own endings, such as its timeout: the attempt then counts as it stands. */
    infrastructure: boolean;
    /** The agent had ended by then, so its patch can still be graded. */
    inVerifier: boolean;
  };
  /** Of the whole trial, in milliseconds since 1970. */
  startedAt?: number;
  endedAt?: number;
  /** Without the building of images and the verifier. */
  agentMs?: number;
  costUsd?: number;
  /** `input` includes `cached`. */
  tokens: { input?: number; cached?: number; output?: number };
  /** Empty if the agent changed nothing, and absent if none was collected. */
  patch?: Buffer;
  /** ATIF, as the agent wrote it. Only its outline is checked. */
  trajectory?: z.infer<typeof Trajectory>;
  /** Why a patch or a trajectory that is there was not read. */
  warnings: string[];
}

export interface HarborJob {
  /** Sorted by name. */
  trials: HarborTrial[];
  /** The folders of trials that began and have no result: Harbor is still running them, or was stopped. */
  unfinished: string[];
  /** Why each trial that has a result could not be read. */
  faults: string[];
}

class TooLarge extends InputError {}

const RESULT = 'result.json';
const MESSAGE_CHARS = 4000;

/** The exceptions after which Harbor lets a reward stand. Any other, known or not, counts as an infrastructure fault. */
const AGENT_EXCEPTIONS = [
  'AgentSafetyRefusalError',
  'AgentTimeoutError',
  'ContentPolicyViolationError',
  'ContextLengthExceededError',
  'ContextWindowExceededError',
  'NonZeroAgentExitCodeError',
  'OutputLengthExceededError',
  'OutputTokenExceededError',
];

const optional = <Schema extends z.ZodType>(schema: Schema) =>
  schema.nullish().transform((value) => value ?? undefined);
const name = z.string().min(1).max(500);
const amount = optional(z.number().nonnegative());
const time = optional(
  z.iso
    .datetime({ offset: true, local: true })
    .transform((text) => Date.parse(/(Z|[+-]\d\d:\d\d)$/.test(text) ? text : `${text}Z`)),
);
const span = optional(z.object({ started_at: time, finished_at: time }));

const Result = z.object({
  schema_version: z.literal(1, { error: 'this Bugwalk reads version 1' }).optional(),
  task_name: name,
  trial_name: name,
  agent_info: z.object({ name, model_info: optional(z.object({ name, provider: optional(name) })) }),
  agent_result: optional(
    z.object({ n_input_tokens: amount, n_cache_tokens: amount, n_output_tokens: amount, cost_usd: amount }),
  ),
  verifier_result: optional(z.object({ rewards: optional(z.object({ reward: optional(z.number()) })) })),
  exception_info: optional(
    z.object({ exception_type: name, exception_message: z.string(), occurred_at: time }),
  ),
  started_at: time,
  finished_at: time,
  agent_execution: span,
  verifier: span,
});

const Trajectory = z.looseObject({
  schema_version: z.string().startsWith('ATIF-'),
  steps: z.array(z.looseObject({})),
});

export async function readHarborJob(dir: string): Promise<HarborJob> {
  const advice = 'Give the folder of one Harbor job, such as jobs/<job name>.';
  if (!(await isFolder(dir))) throw new InputError(`${dir} is not a folder. ${advice}`);
  const entries = await readdir(dir, { withFileTypes: true }).catch(unreadable(dir));
  const names = entries.filter((entry) => entry.isDirectory()).map((entry) => entry.name);

  const job: HarborJob = { trials: [], unfinished: [], faults: [] };
  for (const folder of names.sort(compareText)) {
    const trialDir = join(dir, folder);
    try {
      const bytes = await readRegularFile(trialDir, RESULT, LIMITS.reportBytes);
      if (bytes?.length) job.trials.push(await readTrial(trialDir, bytes, advice));
      else if (await lstat(join(trialDir, 'config.json')).catch(() => false)) job.unfinished.push(folder);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      job.faults.push(error.message);
    }
  }
  if (!job.trials.length)
    throw new InputError(job.faults[0] ?? `${dir} holds no trial that has ended. ${advice}`);
  return job;
}

async function readTrial(dir: string, bytes: Buffer, advice: string): Promise<HarborTrial> {
  const label = join(dir, RESULT);
  const data = parseJson(bytes, label);
  if (z.object({ n_total_trials: z.number() }).safeParse(data).success)
    throw new InputError(`${dir} is a job, not a trial. ${advice}`);
  const result = validated(data, label, Result);
  const { agent_info: agent, agent_result: usage, exception_info: exception } = result;
  const { started_at: began, finished_at: ended } = result.agent_execution ?? {};

  // What one agent left behind must not keep the other trials from being read.
  const warnings: string[] = [];
  const leaveOut = (error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    return void warnings.push(error.message);
  };

  return {
    task: result.task_name.replace(/^.*\//, ''),
    trial: result.trial_name,
    agent: agent.name,
    model: agent.model_info && [agent.model_info.provider, agent.model_info.name].filter(Boolean).join('/'),
    reward: result.verifier_result?.rewards?.reward,
    exception: exception && {
      type: exception.exception_type,
      message: exception.exception_message.slice(0, MESSAGE_CHARS),
      infrastructure: !AGENT_EXCEPTIONS.includes(exception.exception_type),
      inVerifier: (exception.occurred_at ?? -Infinity) >= (result.verifier?.started_at ?? Infinity),
    },
    startedAt: result.started_at,
    endedAt: result.finished_at,
    agentMs: began !== undefined && ended !== undefined ? Math.max(0, ended - began) : undefined,
    costUsd: usage?.cost_usd,
    tokens: { input: usage?.n_input_tokens, cached: usage?.n_cache_tokens, output: usage?.n_output_tokens },
    patch: await readRegularFile(dir, `artifacts${COLLECTED_PATCH}`, LIMITS.handedInBytes).catch(
      (error: unknown) =>
        // A patch of that size is the agent's own doing, so the trial still counts.
        error instanceof TooLarge ? refusedPatch(error.message) : leaveOut(error),
    ),
    trajectory: await readTrajectory(dir).catch(leaveOut),
    warnings,
  };
}

async function readTrajectory(dir: string): Promise<HarborTrial['trajectory']> {
  const path = 'agent/trajectory.json';
  const label = join(dir, path);
  const bytes = await readRegularFile(dir, path, LIMITS.reportBytes);
  return bytes && validated(parseJson(bytes, label), label, Trajectory);
}

/** A regular file's bytes, or undefined if there is none. */
async function readRegularFile(dir: string, path: string, limit: number): Promise<Buffer | undefined> {
  const full = join(dir, path);
  let at = dir;
  for (const part of path.split('/')) {
    at = join(at, part);
    const info = await lstat(at).catch((error: unknown) =>
      codeOf(error) === 'ENOENT' ? undefined : unreadable(at)(error),
    );
    if (!info) return undefined;
    if (at === full ? !info.isFile() : !info.isDirectory())
      throw new InputError(`${at} is not a plain ${at === full ? 'file' : 'folder'}.`);
    if (at === full && info.size > limit) throw new TooLarge(`${at} is over ${inMiB(limit)}.`);
  }
  return readFile(full).catch(unreadable(full));
}

const unreadable =
  (path: string) =>
  (error: unknown): never => {
    throw new InputError(`${path} cannot be read (${codeOf(error) ?? messageOf(error)}).`);
  };
