import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { grade as gradeFix, gradeMany, inMiB, InputError, LIMITS, type GradedFix } from '../lab/api/index.ts';
import { inLab, KEY_OPTION, sandboxCommand, type Context, type Result } from './command.ts';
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

const BAD_INPUT_EXIT = 2;

interface GradeFlags {
  key?: string;
  recordFirst?: boolean;
}

async function gradeSeveral(
  { lab, run, progress }: Context,
  dir: string,
  patches: string[],
  flags: GradeFlags,
): Promise<Result> {
  if (patches.includes('-')) throw new InputError('Standard input holds one patch. Give several as files.');
  const textOf = (graded: GradedFix) => ('error' in graded ? graded.error : gradeText(graded));
  const grades = await gradeMany(lab, dir, patches, {
    ...run,
    ...flags,
    // The copies of different grades have the same names, so their lines would be mixed up.
    onEntry: undefined,
    onGraded: (graded) => progress.say(`  ${graded.patch}: ${'error' in graded ? 'error' : graded.outcome}`),
  });
  return {
    json: { grades },
    text: grades.map((graded) => `${graded.patch}: ${textOf(graded)}`).join('\n'),
    exitCode: Math.max(
      ...grades.map((each) => ('error' in each ? BAD_INPUT_EXIT : GRADE_EXIT[each.outcome])),
    ),
  };
}

export const gradeCommand = sandboxCommand('grade', 'grade one fix or several against an export')
  .argument('<export>', 'the folder that `export` wrote')
  .argument('<patch...>', 'a patch file, - for standard input, or the folder in which the app was fixed')
  .option(...KEY_OPTION)
  .option(
    '--record-first',
    'run no suite or checks on a fix that the record refuses: quicker, with fewer reasons',
  )
  .action(
    inLab(async (context, dir: string, patches: string[], { key, recordFirst }: GradeFlags) => {
      const flags = { key, recordFirst };
      const [patch, ...others] = patches as [string, ...string[]];
      if (others.length) return gradeSeveral(context, dir, patches, flags);
      const { lab, run, signal } = context;
      const result = await gradeFix(lab, dir, await readFixArgument(patch, signal), { ...run, ...flags });
      return { json: result, text: gradeText(result), exitCode: GRADE_EXIT[result.outcome] };
    }),
  );
