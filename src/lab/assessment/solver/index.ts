export { runFixPipeline } from './fix.ts';
export { Pipeline, pipelineModels } from './pipeline.ts';
export { SolverSession } from './session.ts';
