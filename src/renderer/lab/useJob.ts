import { useEffect, useState } from 'react';
import type { Entry, Job } from '../../contract/events.ts';
import { lab, failureText } from './connection.ts';
import { refresh } from './polled.ts';

interface Followed {
  job: Job | null;
  events: Entry[];
  error: string | null;
}

const RETRY_MS = 3000;

/** Follows a job's journal from its first event to its end. Key the component by the job. */
export function useJob(id: string): Followed {
  const [followed, setFollowed] = useState<Followed>({ job: null, events: [], error: null });

  useEffect(() => {
    let isActive = true;
    async function follow() {
      let events: Entry[] = [];
      for (let sawItRun = false; isActive; sawItRun = true) {
        try {
          const update = await lab.followJob(id, events.at(-1)?.seq ?? 0);
          events = events.concat(update.events);
          if (isActive) setFollowed({ job: update.job, events, error: null });
          if (update.job.status !== 'running') return sawItRun && refresh();
        } catch (error) {
          if (isActive) setFollowed((last) => ({ ...last, error: failureText(error) }));
          await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        }
      }
    }
    void follow();
    return () => void (isActive = false);
  }, [id]);

  return followed;
}

export async function jobEnded(id: string): Promise<void> {
  for (let seq = 0; ;) {
    const { job, events } = await lab.followJob(id, seq);
    if (job.status !== 'running') return;
    seq = events.at(-1)?.seq ?? seq;
  }
}
