export { addHostWithModel, type AddedWithModel } from './host-agent.ts';
