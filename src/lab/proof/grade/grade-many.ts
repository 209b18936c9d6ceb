import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { Grade } from '../../../contract/verdict.ts';
import { allEnded, InputError, type Lab } from '../../core/index.ts';
import type { GradeOptions } from './grade.ts';
import { Grader } from './grader.ts';

/** A fix that cannot be read has an `error` in place of a grade, and spoils no other. */
export type GradedFix = { patch: string } & (Grade | { error: string });

/** Grades several fixes of one export side by side, each in a job of its own. The results are in the order of `fixes`. */
export async function gradeMany(
  lab: Lab,
  folder: string,
  fixes: string[],
  { onGraded, ...options }: GradeOptions & { onGraded?: (graded: GradedFix) => void },
): Promise<GradedFix[]> {
  const grader = new Grader(lab);
  await grader.open(folder, options.key);
  const queue = pLimit(options.jobs ?? availableParallelism());

  async function gradeOne(patch: string): Promise<GradedFix> {
    const result = await grader.grade(folder, patch, options).catch((error: unknown) => {
      if (error instanceof InputError) return { error: error.message };
      throw error;
    });
    onGraded?.({ patch, ...result });
    return { patch, ...result };
  }
  return allEnded(fixes.map((patch) => queue(gradeOne, patch)));
}
