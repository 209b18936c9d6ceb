import { z } from 'zod';
import { FixSource } from './case.ts';
import { listOf, text } from './fields.ts';

/** An ast-grep rule object, which ast-grep itself checks. */
const Rule = z.record(z.string(), z.unknown());

const pattern = z.string().refine((source) => {
  try {
    return !!new RegExp(source);
  } catch {
    return false;
  }
}, 'is not a regular expression. Correct it');

/** A file of `resources/shapes` or `$BUGWALK_HOME/shapes`. */
export const ShapeFile = z.strictObject({
  id: z.string().regex(/^[\w-]+$/, 'may hold only letters, digits, - and _. Correct it'),
  /** These three fields are used only by ast-grep's own CLI. */
  language: text.optional(),
  message: text.optional(),
  severity: text.optional(),
  rule: Rule,
  constraints: z.record(z.string(), Rule).optional(),
  utils: z.record(z.string(), Rule).optional(),
  /**
   * Named rules. Each becomes a util that matches any node with the same text as one that the rule finds in the same
   * file.
   */
  names: z.record(z.string(), Rule).optional(),
  transform: z
    .record(
      z.string(),
      z.strictObject({ replace: z.strictObject({ source: z.string(), replace: pattern, by: z.string() }) }),
    )
    .optional(),
  fix: z.union([z.string(), z.strictObject({ template: z.string(), expandStart: Rule })]),
  metadata: z.strictObject({
    family: text,
    summary: text,
    about: listOf(text),
    /** The fix that it was harvested from. */
    source: FixSource.optional(),
    /** `after` has one entry for each site. Without it, the shape must not match. */
    examples: listOf(z.strictObject({ before: text, after: listOf(text).optional() })),
  }),
});
export type ShapeFile = z.infer<typeof ShapeFile>;
