import { z } from 'zod';

/** A total from 0 to 100, and its parts. A part that was not reached has 0 points. */
export const Score = z.object({
  total: z.number(),
  parts: z.array(z.object({ name: z.string(), points: z.number(), of: z.number(), note: z.string() })),
});
export type Score = z.infer<typeof Score>;

/** Feedback for the author of a race's try or of a fuzz harness. Each reason says what to do next. */
export const Advice = z.object({
  reasons: z.array(z.object({ code: z.string(), message: z.string() })),
  warnings: z.array(z.string()),
  score: Score,
});
export type Advice = z.infer<typeof Advice>;
