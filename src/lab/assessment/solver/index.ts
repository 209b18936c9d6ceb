export { runFixPipeline } from './fix.ts';
export { Pipeline, pipelineModels } from './pipeline.ts';
