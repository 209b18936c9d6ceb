import { InputError } from '../lab/base/errors.ts';
import { grade as gradeFix } from '../lab/grade/grade.ts';
import { inMiB, LIMITS } from '../lab/tree/limits.ts';
import { inLab, KEY_OPTION, runningCommand } from './command.ts';
import { GRADE_EXIT, gradeText } from './output.ts';

async function readInput(signal: AbortSignal): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  signal.addEventListener('abort', () =>
    process.stdin.destroy(new InputError('Cancelled before the patch had arrived.')),
  );
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > LIMITS.patchBytes)
      throw new InputError(`The patch is over the limit of ${inMiB(LIMITS.patchBytes)}.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export const grade = runningCommand('grade', 'grade a fix against an export')
  .argument('<export>', 'the folder that `export` wrote')
  .argument('<patch>', 'a patch file, - for standard input, or the folder in which the app was fixed')
  .option(...KEY_OPTION)
  .action(
    inLab(async ({ lab, run, signal }, dir: string, patch: string, { key }: { key?: string }) => {
      const result = await gradeFix(lab, dir, patch === '-' ? await readInput(signal) : patch, {
        ...run,
        key,
      });
      return { json: result, text: gradeText(result), exitCode: GRADE_EXIT[result.outcome] };
    }),
  );
