import { z } from 'zod';
import { DROP_CODES, WALK_STAGES, type Funnel } from './funnel.ts';
import { UNREACHED, UNREPLAYED } from './reach-words.ts';

/** A site, and how far it has got towards becoming a case. */
export const Candidate = z.object({
  id: z.string(),
  shape: z.string(),
  file: z.string(),
  line: z.number(),
  /** A hash of its wrong code and position. Unlike the id, this changes when its shape is edited. */
  change: z.string().optional(),
  stage: z.enum(WALK_STAGES),
  dropped: z.enum(DROP_CODES).optional(),
  /** The test that caught it, the reasons of its admission, and so on. */
  detail: z.string().optional(),
  /** Whether any test ran its code. */
  covered: z.boolean().optional(),
  /** A hash of its first witness. Two candidates with the same symptom are duplicates. */
  symptom: z.string().optional(),
  /** Its case, once qualified. */
  dir: z.string().optional(),
});
export type Candidate = z.infer<typeof Candidate>;

const keysOf = <T extends object>(record: T) => Object.keys(record) as (keyof T & string)[];

/** One of the app's routes, and the best result of any request to it. `why` is set if none succeeded. */
export const RouteReach = z.object({
  route: z.string(),
  status: z.number().optional(),
  why: z.enum(keysOf(UNREACHED)).optional(),
  /** The start of the app's reply. */
  reply: z.string().optional(),
});
export type RouteReach = z.infer<typeof RouteReach>;

/** A group of recorded requests to one route that got the same unexpected status when replayed. */
export const Unreplayed = z.object({
  route: z.string(),
  count: z.number(),
  /** What the started app answers. 0 for no reply. */
  status: z.number(),
  why: z.enum(keysOf(UNREPLAYED)),
});
export type Unreplayed = z.infer<typeof Unreplayed>;

/** Counts of distinct requests, and how far they got. Journals of earlier releases have only the first four fields. */
export const Traffic = z.object({
  recorded: z.number(),
  /** The recorded requests that get the same status from the started app. */
  replayed: z.number(),
  /** Requests composed from the source, the docs and replies. */
  composed: z.number(),
  routes: z.number(),
  declared: z.array(RouteReach).optional(),
  unreplayed: z.array(Unreplayed).optional(),
  /** How many requests a rate limit turned away. */
  throttled: z.number().optional(),
  /** The user that the walk logs in as, and how. */
  login: z.string().optional(),
  /** What the user could provide to reach more routes. */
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
