// The command-line agents that the settings name.
import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { AgentSettings } from '../../../contract/settings.ts';
import {
  expandHome,
  InputError,
  isFolder,
  readSettings,
  settingsFile,
  type Store,
} from '../../core/index.ts';

export interface CommandLineAgent extends AgentSettings {
  name: string;
  command: string;
}

/** The folder in an agent's image that holds its files. */
export const AGENT_DIR = '/opt/agent';

/** Settings under the same name may override any field of a preset. */
const PRESETS: Record<string, AgentSettings> = {
  'mini-swe-agent': {
    install: `python3 -c 'import ensurepip' || { apt-get update && apt-get install -y --no-install-recommends python3-venv; }
python3 -m venv ${AGENT_DIR}/venv
${AGENT_DIR}/venv/bin/pip install --quiet --no-cache-dir mini-swe-agent==2.4.6`,
    command: `${AGENT_DIR}/venv/bin/mini --yolo --exit-immediately --cost-limit 0 --model "openai/$MODEL" --task "$(cat "$TASK_FILE")"`,
    env: {
      MSWEA_CONFIGURED: 'true',
      MSWEA_COST_TRACKING: 'ignore_errors',
      // The gateway retries failed calls itself.
      MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT: '1',
      LITELLM_LOCAL_MODEL_COST_MAP: 'true',
    },
  },
};

/** The lab's own agents, which run no external command. */
const BUILT_IN_AGENTS = ['bash', 'pipeline'];

export const agentNames = (agents: Record<string, AgentSettings> = {}): string[] => [
  ...new Set([...BUILT_IN_AGENTS, ...Object.keys({ ...PRESETS, ...agents })]),
];

/** Parses `model` or `agent:model`. A model's own name may contain a colon. */
export async function agentAndModel(store: Store, given: string): Promise<{ agent: string; model: string }> {
  const [, agent, model] = /^([^:]+):(.+)$/.exec(given) ?? [];
  const { models, agents } = await readSettings(store);
  if (Object.hasOwn(models, given)) return { agent: 'bash', model: given };
  if (agentNames(agents).includes(given))
    throw new InputError(`${given} is an agent, and needs a model. Give ${given}:<model>.`);
  return agent && model ? { agent, model } : { agent: 'bash', model: given };
}

export async function findAgent(store: Store, name: string): Promise<CommandLineAgent> {
  const file = settingsFile(store);
  const { agents = {} } = await readSettings(store);
  const [preset, configured] = [PRESETS, agents].map((all) =>
    Object.hasOwn(all, name) ? all[name] : undefined,
  );
  if (!preset && !configured)
    throw new InputError(
      `There is no agent named ${name}. Give one of ${agentNames(agents).join(', ')}, or add it under \`agents\` in ${file}.`,
    );
  const { command, install, from } = { ...preset, ...configured };
  if (!command) throw new InputError(`In ${file}, the agent ${name} needs a \`command\`.`);
  const folder = from && resolve(store.dir, expandHome(from));
  if (folder && !(await isFolder(folder)))
    throw new InputError(`In ${file}, \`from\` of the agent ${name} is ${folder}, which is not a folder.`);
  return {
    name,
    command,
    install,
    from: folder && (await realpath(folder)),
    env: { ...preset?.env, ...configured?.env },
  };
}
