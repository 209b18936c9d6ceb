// The solvers that the lab runs: its bash agent, the fix pipeline, and command-line agents.
import type { EvaluationPlan } from '../../../contract/evaluation.ts';
import { FixStage, type StageModels } from '../../../contract/fix.ts';
import {
  agentAndModel,
  findAgent,
  findModel,
  prompt,
  runOutside,
  tool,
  worstCaseMicros,
  type Model,
  type OutsideAgent,
} from '../../agents/index.ts';
import { withWork } from '../../authoring/index.ts';
import { keyOf, type Store, type Tree } from '../../core/index.ts';
import { Pipeline, pipelineModels, type SolverSession } from '../solver/index.ts';

export interface Solver extends Readonly<EvaluationPlan['solvers'][number]> {
  /** What even its shortest call reserves, in micro-dollars. */
  leastCall: number;
  /** An agent that its container needs. */
  outside?: OutsideAgent;
  start(desk: SolverSession): Solving;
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
      start: (desk) => asCommand(desk, model, outside),
    };
  }
  if (agent === 'bash') return { ...about, start: (desk) => withBash(desk, model) };

  const crew = await pipelineModels(store, modelName, stages);
  return {
    ...about,
    setup: {
      agent,
      ...Object.fromEntries(FixStage.options.map((stage) => [stage, crew[stage].id])),
      ...settingsOf(FixStage.options.map((stage) => crew[stage])),
    },
    leastCall: Math.max(...Object.values(crew).map((each) => worstCaseMicros(each, 0))),
    start(desk) {
      const pipeline = new Pipeline(desk, crew);
      return {
        run: () => pipeline.run().then(({ outcome, message }) => `${outcome}: ${message}`),
        handedIn: () => pipeline.app ?? desk.buggy.tree,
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

const withBash = (desk: SolverSession, model: Model): Solving => ({
  async run() {
    const submit = tool('submit', 'Hands in your edit for grading, and ends your work.', {}, () =>
      withWork(desk.shop, () => Promise.resolve({ text: 'Handed in.', done: true })),
    );
    const work = await desk.converse('solver', model, desk.brief(model), [...desk.editingTools, submit]);
    await work();
    return '';
  },
});

const asCommand = (desk: SolverSession, model: Model, agent: OutsideAgent): Solving => ({
  async run() {
    const code = await runOutside(desk.shop, agent, `${prompt('solver')}\n\n${desk.brief(model)}`, {
      ...{ job: desk.bench.job, model, role: 'solver', nameFor: desk.nameFor, beforeStep: desk.step },
      account: desk.account('solver'),
    });
    return code ? `${agent.name} exited with ${code}.` : '';
  },
});
