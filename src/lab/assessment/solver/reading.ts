// The two stages that only read: the analysis and the review.
import type { z } from 'zod';
import { Analysis, Review, type PipelinePass } from '../../../contract/fix.ts';
import type { AgentRole } from '../../../contract/model.ts';
import { tool, type Model, type SolverSession } from '../../agents/index.ts';
import { decodeText, makePatch, someOf, type Tree } from '../../core/index.ts';
import { analysisText, auditText, testsText, validationText } from './words.ts';

interface Question<Shape extends z.ZodRawShape> {
  role: AgentRole;
  model: Model;
  sections: Record<string, string | undefined>;
  schema: z.ZodObject<Shape>;
  /** What is wrong with an answer, if anything. */
  fault?: (answer: z.infer<z.ZodObject<Shape>>) => string | undefined;
}

/** Lets a model read the app as it is in the container, until it hands in a sound report. */
export async function readAndReport<Shape extends z.ZodRawShape>(
  session: SolverSession,
  { role, model, sections, schema, fault }: Question<Shape>,
): Promise<z.infer<z.ZodObject<Shape>>> {
  let taken: z.infer<z.ZodObject<Shape>> | undefined;
  const report = tool(
    'report',
    'Hands in your whole report, which ends this stage.',
    schema.shape,
    (answer) => {
      const why = fault?.(answer);
      if (why) return { text: `Not taken: ${why}` };
      taken = answer;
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
  while (!taken) await work();
  return taken;
}

export const diffOf = async ({ buggy }: SolverSession, app: Tree): Promise<string> =>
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
        last && (await diffOf(session, last.app)),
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
      'The change': await diffOf(session, session.container.app),
      'The tests': pass.tests && testsText(pass.tests),
      'The audit of the tests': pass.audit && auditText(pass.audit),
      'The validation': pass.validate && validationText(pass.validate),
    },
  });
}
