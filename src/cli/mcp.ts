import type { Command } from 'commander';
import { serveMcp } from '../lab/api/index.ts';
import { KEY_OPTION, sandboxCommand, withLab } from './command.ts';

export const mcpCommand = sandboxCommand(
  'mcp',
  'offer harness scores, quick qualification and grading to an agent, over stdio',
)
  .option(...KEY_OPTION)
  .action(({ key }: { key?: string }, command: Command) =>
    withLab(command, ({ lab, signal, run: { sandbox, jobs } }) =>
      serveMcp(lab, { sandbox, jobs, key }, signal),
    ),
  );
