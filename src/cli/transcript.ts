import { transcriptOf } from '../lab/agent/atif.ts';
import { writeAtomic } from '../lab/base/files.ts';
import { command, inLab } from './command.ts';
import { shown } from './output.ts';

export const transcript = command('transcript', "print a lane's messages and tool calls as ATIF")
  .argument('<job>', "the race's id")
  .option('--lane <name>', 'which lane (default: the winner, or the only one)')
  .option('--out <file>', 'write it here')
  .action(
    inLab(async ({ lab }, job: string, { lane, out }: { lane?: string; out?: string }) => {
      const trajectory = await transcriptOf(lab, job, lane);
      const text = JSON.stringify(trajectory, null, 2);
      if (out) await writeAtomic(out, `${text}\n`);
      return { json: trajectory, text: out ? `Wrote ${shown(out)}.` : text };
    }),
  );
