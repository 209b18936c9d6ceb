import { z } from 'zod';
import { DROP_CODES, WALK_STAGES, type Funnel } from './funnel.ts';
import { UNREACHED, UNREPLAYED } from './reach-words.ts';

/** A site on its way to becoming a case. */
export const Candidate = z.object({
  id: z.string(),
  shape: z.string(),
  file: z.string(),
  line: z.number(),
  /** A hash of its wrong code and where that goes. Unlike the id, it changes when its shape is edited. */
  change: z.string().optional(),
  stage: z.enum(WALK_STAGES),
  dropped: z.enum(DROP_CODES).optional(),
  /** The test that caught it, the reasons of its admission, and so on. */
  detail: z.string().optional(),
  /** Whether any test ran its code. */
  covered: z.boolean().optional(),
  /** What its first witness shows. Two cases with the same are duplicates. */
  symptom: z.string().optional(),
  /** Its case, once qualified. */
  dir: z.string().optional(),
});
export type Candidate = z.infer<typeof Candidate>;

const keysOf = <T extends object>(record: T) => Object.keys(record) as (keyof T & string)[];

/** One of the app's routes, and the furthest that a request to it got. It was reached unless it has a `why`. */
export const RouteReach = z.object({
  route: z.string(),
  status: z.number().optional(),
  why: z.enum(keysOf(UNREACHED)).optional(),
  /** The start of what the app said. */
  reply: z.string().optional(),
});
export type RouteReach = z.infer<typeof RouteReach>;

/** Recorded requests that went astray at one route in one way. */
export const Unreplayed = z.object({
  route: z.string(),
  count: z.number(),
  /** What the started app answers. 0 for no reply. */
  status: z.number(),
  why: z.enum(keysOf(UNREPLAYED)),
});
export type Unreplayed = z.infer<typeof Unreplayed>;

/** Counts of different requests, and how far they got. Journals of earlier releases have only the first four. */
export const Traffic = z.object({
  recorded: z.number(),
  /** Those of them that get the same status from the started app. */
  replayed: z.number(),
  /** Made from the source, the docs and replies. */
  composed: z.number(),
  routes: z.number(),
  declared: z.array(RouteReach).optional(),
  unreplayed: z.array(Unreplayed).optional(),
  /** How many requests a rate limit turned away. */
  throttled: z.number().optional(),
  /** As whom the walk logs in, and how. */
  login: z.string().optional(),
  /** What the user could give to get further. */
  advice: z.array(z.string()).optional(),
});
export type Traffic = z.infer<typeof Traffic>;

export interface Walk {
  /** `exhausted` means that no candidate is left. */
  outcome: 'complete' | 'exhausted' | 'cancelled' | 'interrupted';
  /** Why there are fewer cases than were asked for. */
  reason?: string;
  cases: { dir: string; shape: string }[];
  funnel: Funnel;
  traffic?: Traffic;
  blindSpots: Pick<Candidate, 'file' | 'line' | 'shape' | 'covered'>[];
  candidates: Candidate[];
  job: string;
}
