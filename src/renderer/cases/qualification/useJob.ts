import { useEffect, useState } from 'react';
import type { Entry, Job } from '../../../contract/events.ts';
import { lab, messageOf } from '../../lab/connection.ts';
import { refreshCases } from '../store.ts';

interface Followed {
  job: Job | null;
  events: Entry[];
  error: string | null;
}

const RETRY_MS = 3000;

/** Follows a job's journal from its first event to its end. */
export function useJob(id: string): Followed {
  const [followed, setFollowed] = useState<Followed>({ job: null, events: [], error: null });

  useEffect(() => {
    let wanted = true;
    async function follow() {
      let events: Entry[] = [];
      while (wanted) {
        try {
          const news = await lab.followJob(id, events.at(-1)?.seq ?? 0);
          events = events.concat(news.events);
          if (wanted) setFollowed({ job: news.job, events, error: null });
          if (news.job.status !== 'running' && news.events.length === 0) return refreshCases();
        } catch (error) {
          if (wanted) setFollowed((last) => ({ ...last, error: messageOf(error) }));
          await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        }
      }
    }
    void follow();
    return () => void (wanted = false);
  }, [id]);

  return followed;
}
