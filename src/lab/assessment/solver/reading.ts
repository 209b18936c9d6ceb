// The two stages that only read: the analysis and the review.
import type { z } from 'zod';
import { Analysis, Review, type PipelinePass } from '../../../contract/fix.ts';
import type { AgentRole } from '../../../contract/model.ts';
import { tool, type Model, type SolverSession } from '../../agents/index.ts';
import { decodeText, makePatch, someOf, type Tree } from '../../core/index.ts';
import { analysisText, auditText, testsText, validationText } from './report-text.ts';

interface ReadingTask<Shape extends z.ZodRawShape> {
  role: AgentRole;
  model: Model;
  sections: Record<string, string | undefined>;
  schema: z.ZodObject<Shape>;
  /** Returns what is wrong with an answer, or undefined to accept it. */
  fault?: (answer: z.infer<z.ZodObject<Shape>>) => string | undefined;
}

/** Lets a model read the app in the container until it submits a valid report. */
export async function readAndReport<Shape extends z.ZodRawShape>(
  session: SolverSession,
  { role, model, sections, schema, fault }: ReadingTask<Shape>,
): Promise<z.infer<z.ZodObject<Shape>>> {
  let accepted: z.infer<z.ZodObject<Shape>> | undefined;
  const report = tool(
    'report',
    'Hands in your whole report, which ends this stage.',
    schema.shape,
    (answer) => {
      const why = fault?.(answer);
      if (why) return { text: `Not taken: ${why}` };
      accepted = answer;
      return { text: 'Taken.', done: true };
    },
  );
  const task = session.taskText(model, sections);
  const work = await session.converse({
    role,
    model,
    task,
    tools: [session.container.readOnlyBash(), report],
  });
  while (!accepted) await work();
  return accepted;
}

export const diffFromBuggy = async ({ buggy }: SolverSession, app: Tree): Promise<string> =>
  decodeText(await makePatch(buggy.tree, app));

/** A fix that the review sent back. */
export interface RefusedFix {
  pass: PipelinePass;
  app: Tree;
}

export async function analyse(
  session: SolverSession,
  model: Model,
  refused: RefusedFix[],
): Promise<Analysis> {
  const { scope } = session.bench.host;
  const last = refused.at(-1);
  return readAndReport(session, {
    role: 'analyst',
    model,
    schema: Analysis,
    sections: {
      'The last analysis': last?.pass.analyse && analysisText(last.pass.analyse),
      'The fix that came of it, which was refused and has been taken back':
        last && (await diffFromBuggy(session, last.app)),
      'Its validation': last?.pass.validate && validationText(last.pass.validate),
      'What the reviews said, oldest first': refused.map(({ pass }) => pass.review?.feedback).join('\n\n'),
    },
    fault({ affected_files, plan }) {
      const outside = affected_files.filter((path) => !scope.isSource(path));
      if (outside.length)
        return `no fix may land in ${someOf(outside)}. Give source files, by their paths from /workspace/app.`;
      return plan.some(({ priority }) => priority === 'P1')
        ? undefined
        : 'the plan has no step of priority P1.';
    },
  });
}

export async function review(session: SolverSession, model: Model, pass: PipelinePass): Promise<Review> {
  return readAndReport(session, {
    role: 'reviewer',
    model,
    schema: Review,
    sections: {
      'The analysis': pass.analyse && analysisText(pass.analyse),
      'The change': await diffFromBuggy(session, session.container.app),
      'The tests': pass.tests && testsText(pass.tests),
      'The audit of the tests': pass.audit && auditText(pass.audit),
      'The validation': pass.validate && validationText(pass.validate),
    },
  });
}
