// The solvers that the lab runs: its bash agent, the fix pipeline, and command-line agents.
import type { EvaluationPlan } from '../../../contract/evaluation.ts';
import { FixStage, type StageModels } from '../../../contract/fix.ts';
import {
  agentAndModel,
  findAgent,
  findModel,
  prompt,
  tool,
  withWork,
  worstCaseMicros,
  type CommandLineAgent,
  type Model,
  type SolverSession,
} from '../../agents/index.ts';
import { keyOf, type Store, type Tree } from '../../core/index.ts';
import { Pipeline, pipelineModels } from '../solver/index.ts';

export interface Solver extends Readonly<EvaluationPlan['solvers'][number]> {
  /** What even the solver's shortest call reserves, in micro-dollars. */
  minCallMicros: number;
  /** The command-line agent to install in the solver's container. */
  commandLineAgent?: CommandLineAgent;
  start(session: SolverSession): SolverRun;
}

export interface SolverRun {
  /** Returns the solver's closing message. */
  run(): Promise<string>;
  /** Returns the app as the solver would submit it now. By default, that is the app in its container. */
  submittedApp?(): Tree;
}

/** `given` is `model` or `agent:model`. */
export async function findSolver(store: Store, given: string, stages: StageModels): Promise<Solver> {
  const { agent, model: modelName } = await agentAndModel(store, given);
  const commandLineAgent =
    agent === 'bash' || agent === 'pipeline' ? undefined : await findAgent(store, agent);
  const model = await findModel(store, modelName);
  const common = {
    name: agent === 'bash' ? model.name : `${agent}:${model.name}`,
    setup: { agent, model: model.id, ...modelSettings([model]) },
    minCallMicros: worstCaseMicros(model, 0),
  };
  if (commandLineAgent) {
    const command = keyOf(commandLineAgent.command, commandLineAgent.install, commandLineAgent.env).slice(
      0,
      12,
    );
    return {
      ...common,
      setup: { ...common.setup, command },
      commandLineAgent,
      start: (session) => commandLineSolver(session, model, commandLineAgent),
    };
  }
  if (agent === 'bash') return { ...common, start: (session) => bashSolver(session, model) };

  const models = await pipelineModels(store, modelName, stages);
  return {
    ...common,
    setup: {
      agent,
      ...Object.fromEntries(FixStage.options.map((stage) => [stage, models[stage].id])),
      ...modelSettings(FixStage.options.map((stage) => models[stage])),
    },
    minCallMicros: Math.max(...Object.values(models).map((each) => worstCaseMicros(each, 0))),
    start(session) {
      const pipeline = new Pipeline(session, models);
      return {
        run: () => pipeline.run().then(({ outcome, message }) => `${outcome}: ${message}`),
        submittedApp: () => pipeline.app ?? session.buggy.tree,
      };
    },
  };
}

/**
 * The other settings that affect a model's answers. The address is hashed, since results are shared and it may be
 * private.
 */
const modelSettings = (models: Model[]) => ({
  tokens: [...new Set(models.map((each) => `${each.contextTokens}/${each.maxOutputTokens}`))].join(' '),
  address: keyOf(models.map(({ baseUrl }) => baseUrl)).slice(0, 12),
});

/**
 * Whether an evaluation can resume with this solver. The address may differ, and an older plan records fewer
 * settings.
 */
export const isAsPlanned = ({ setup }: Solver, planned: Solver['setup'] = {}): boolean =>
  Object.entries(planned).every(([key, value]) => key === 'address' || setup[key] === value);

const bashSolver = (session: SolverSession, model: Model): SolverRun => ({
  async run() {
    const submit = tool('submit', 'Hands in your edit for grading, and ends your work.', {}, () =>
      withWork(session.container, () => Promise.resolve({ text: 'Handed in.', done: true })),
    );
    const tools = [...session.editingTools(), submit];
    const work = await session.converse({ role: 'solver', model, task: session.taskText(model), tools });
    await work();
    return '';
  },
});

const commandLineSolver = (session: SolverSession, model: Model, agent: CommandLineAgent): SolverRun => ({
  async run() {
    const task = `${prompt('solver')}\n\n${session.taskText(model)}`;
    const code = await session.runCommandLineAgent(session.container, agent, { role: 'solver', model, task });
    return code ? `${agent.name} exited with ${code}.` : '';
  },
});
