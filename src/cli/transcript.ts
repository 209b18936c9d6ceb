import { exportTranscript } from '../lab/api/index.ts';
import { command, inLab, REPLACE_OPTION } from './command.ts';
import { displayPath } from './output.ts';

interface Options {
  lane?: string;
  out?: string;
  replace?: boolean;
}

export const transcriptCommand = command('transcript', "print a lane's messages and tool calls as ATIF")
  .argument('<job>', 'the id of a race, a fix or an evaluation')
  .option('--lane <name>', 'which lane (default: the winner, or the only one); attempt-<n> in an evaluation')
  .option('--out <file>', 'write it here')
  .option(...REPLACE_OPTION)
  .action(
    inLab(async ({ lab }, job: string, { lane, out, replace }: Options) => {
      const trajectory = await exportTranscript(lab, job, { lane, out, replace });
      return {
        json: trajectory,
        text: out ? `Wrote ${displayPath(out)}.` : JSON.stringify(trajectory, null, 2),
      };
    }),
  );
