// Tools that act on the files in an agent's container.
import type { State } from '../../../contract/case.ts';
import { clip } from '../../core/index.ts';
import type { BuildInput } from '../../engine/index.ts';
import type { AgentContainer, AgentWork } from '../agent/container.ts';
import { WorkUnreadable } from '../agent/files.ts';
import { tool, type Tool, type ToolResult } from '../agent/tool.ts';
import { trySuite, type NamedBench } from './trial-copies.ts';

const MAX_RESULT_CHARACTERS = 16_000;

/** Runs a tool on the agent's current files. If they cannot be read, the agent is told why instead. */
export async function withWork(
  container: AgentContainer,
  use: (work: AgentWork) => Promise<ToolResult>,
): Promise<ToolResult> {
  const work = await container.read().catch((error: unknown) => {
    if (error instanceof WorkUnreadable) return error;
    throw error;
  });
  if (work instanceof WorkUnreadable) return { text: work.message };
  const result = await use(work);
  return { ...result, text: clip(result.text, MAX_RESULT_CHARACTERS) };
}

/** The `run_suite` tool. `toBuild` chooses the tree that is tested, and its build cache. */
export const runSuiteTool = (
  lane: NamedBench,
  container: AgentContainer,
  state: State,
  toBuild: (work: AgentWork) => BuildInput,
): Tool =>
  tool('run_suite', "Runs the app's suite on a fresh copy with your edit.", {}, () =>
    withWork(container, async (work) => ({ text: await trySuite(lane, state, toBuild(work)) })),
  );
