export {
  AGENT_USER,
  BROWSER,
  BROWSERS,
  CODE_DIR,
  COLLECTED_PATCH,
  MAIN,
  PREDICTED_PATCH,
  PUBLIC,
  REWARDS,
  SECRET,
  SERVICE_STARTER,
  START_SERVICES,
  WORK,
  type Evaluator,
} from './places.ts';
export { startRepository } from './repository.ts';
export { expectedTests } from './swebench-log.ts';
