import { InputError, MachineError } from '../../core/index.ts';
import { findEngine, HOW_TO_GET_AN_ENGINE, type DockerEngine, type RunOptions } from '../../engine/index.ts';

const CONTAINER_RULE = 'Agents never run outside a container';

/** Returns the Docker engine that agents work in, or throws: a model's commands never run on the user's machine. */
export async function engineForAgents({ sandbox }: RunOptions): Promise<DockerEngine> {
  if (sandbox === 'local') throw new InputError(`${CONTAINER_RULE}. Leave out --sandbox local.`);
  const engine = await findEngine();
  if (!engine)
    throw new MachineError(`${CONTAINER_RULE}, and no Docker engine answers. ${HOW_TO_GET_AN_ENGINE}`);
  return engine;
}
