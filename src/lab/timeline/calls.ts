import type { TimelineCalls } from '../../contract/timeline.ts';
import type { Lab } from '../job/job.ts';
import { readJob } from '../store/journal.ts';

export const timelineCalls = (lab: Lab): TimelineCalls => ({
  followTimeline: async (id) => ({ job: await readJob(lab, id) }),
});
