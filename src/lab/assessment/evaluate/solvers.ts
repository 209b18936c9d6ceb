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
  type Model,
  type OutsideAgent,
  type SolverSession,
} from '../../agents/index.ts';
import { keyOf, type Store, type Tree } from '../../core/index.ts';
import { Pipeline, pipelineModels } from '../solver/index.ts';

export interface Solver extends Readonly<EvaluationPlan['solvers'][number]> {
  /** What even its shortest call reserves, in micro-dollars. */
  leastCall: number;
  /** An agent that its container needs. */
  outside?: OutsideAgent;
  start(session: SolverSession): Solving;
}

export interface Solving {
  /** Answers with its last word. */
  run(): Promise<string>;
  /** The app as it would hand it in now. Without this, it is the app in its container. */
  handedIn?(): Tree;
}

/** `given` is `model` or `agent:model`. */
export async function solverOf(store: Store, given: string, stages: StageModels): Promise<Solver> {
  const { agent, model: modelName } = await agentAndModel(store, given);
  const outside = agent === 'bash' || agent === 'pipeline' ? undefined : await findAgent(store, agent);
  const model = await findModel(store, modelName);
  const about = {
    name: agent === 'bash' ? model.name : `${agent}:${model.name}`,
    setup: { agent, model: model.id, ...settingsOf([model]) },
    leastCall: worstCaseMicros(model, 0),
  };
  if (outside) {
    const command = keyOf(outside.command, outside.install, outside.env).slice(0, 12);
    return {
      ...about,
      setup: { ...about.setup, command },
      outside,
      start: (session) => asCommand(session, model, outside),
    };
  }
  if (agent === 'bash') return { ...about, start: (session) => withBash(session, model) };

  const models = await pipelineModels(store, modelName, stages);
  return {
    ...about,
    setup: {
      agent,
      ...Object.fromEntries(FixStage.options.map((stage) => [stage, models[stage].id])),
      ...settingsOf(FixStage.options.map((stage) => models[stage])),
    },
    leastCall: Math.max(...Object.values(models).map((each) => worstCaseMicros(each, 0))),
    start(session) {
      const pipeline = new Pipeline(session, models);
      return {
        run: () => pipeline.run().then(({ outcome, message }) => `${outcome}: ${message}`),
        handedIn: () => pipeline.app ?? session.buggy.tree,
      };
    },
  };
}

/** What else decides a model's answers. The address is hashed, since results are shared and it may be private. */
const settingsOf = (models: Model[]) => ({
  tokens: [...new Set(models.map((each) => `${each.contextTokens}/${each.maxOutputTokens}`))].join(' '),
  address: keyOf(models.map(({ baseUrl }) => baseUrl)).slice(0, 12),
});

/** Whether an evaluation can go on with it. A server may have moved, and an older plan notes fewer settings. */
export const isAsPlanned = ({ setup }: Solver, planned: Solver['setup'] = {}): boolean =>
  Object.entries(planned).every(([key, value]) => key === 'address' || setup[key] === value);

const withBash = (session: SolverSession, model: Model): Solving => ({
  async run() {
    const submit = tool('submit', 'Hands in your edit for grading, and ends your work.', {}, () =>
      withWork(session.container, () => Promise.resolve({ text: 'Handed in.', done: true })),
    );
    const tools = [...session.editingTools, submit];
    const work = await session.converse({ role: 'solver', model, task: session.taskText(model), tools });
    await work();
    return '';
  },
});

const asCommand = (session: SolverSession, model: Model, agent: OutsideAgent): Solving => ({
  async run() {
    const task = `${prompt('solver')}\n\n${session.taskText(model)}`;
    const code = await session.runCommandLineAgent(session.container, agent, { role: 'solver', model, task });
    return code ? `${agent.name} exited with ${code}.` : '';
  },
});
