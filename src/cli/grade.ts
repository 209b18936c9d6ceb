import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { grade as gradeFix, inMiB, InputError, LIMITS } from '../lab/api/index.ts';
import { inLab, KEY_OPTION, sandboxCommand } from './command.ts';
import { GRADE_EXIT, gradeText } from './output.ts';

/** The bytes of standard input or of a pipe such as `<(git diff)`. A file or a folder stays a path. */
async function readFixArgument(argument: string, signal: AbortSignal): Promise<Buffer | string> {
  const isStdin = argument === '-' || argument === '/dev/stdin';
  if (!isStdin && !(await stat(argument).catch(() => undefined))?.isFIFO()) return argument;
  const input = isStdin ? process.stdin : createReadStream(argument);
  const chunks: Buffer[] = [];
  let bytes = 0;
  signal.addEventListener('abort', () =>
    input.destroy(new InputError('Cancelled before the patch had arrived.')),
  );
  for await (const chunk of input as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > LIMITS.handedInBytes) {
      throw new InputError(
        `The patch is over the limit of ${inMiB(LIMITS.handedInBytes)}. Leave out large and generated files.`,
      );
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export const gradeCommand = sandboxCommand('grade', 'grade a fix against an export')
  .argument('<export>', 'the folder that `export` wrote')
  .argument('<patch>', 'a patch file, - for standard input, or the folder in which the app was fixed')
  .option(...KEY_OPTION)
  .action(
    inLab(async ({ lab, run, signal }, dir: string, patch: string, { key }: { key?: string }) => {
      const result = await gradeFix(lab, dir, await readFixArgument(patch, signal), { ...run, key });
      return { json: result, text: gradeText(result), exitCode: GRADE_EXIT[result.outcome] };
    }),
  );
