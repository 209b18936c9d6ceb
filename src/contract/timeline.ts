import { z } from 'zod';
import type { Job } from './events.ts';

export const TimelineArguments = {
  followTimeline: z.tuple([z.string()]),
};
type Args<Name extends keyof typeof TimelineArguments> = z.infer<(typeof TimelineArguments)[Name]>;

/** What the timeline may ask of the lab. */
export interface TimelineCalls {
  followTimeline(...job: Args<'followTimeline'>): Promise<{ job: Job }>;
}
