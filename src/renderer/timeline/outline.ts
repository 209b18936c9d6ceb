import { useEffect } from 'react';
import { create } from 'zustand';
import type { Outline } from '../../contract/timeline.ts';
import { lab, failureText } from '../lab/connection.ts';

const LIVE_MS = 400;
const RETRY_MS = 3000;

interface Followed {
  outline?: Outline;
  error?: string;
}

const useFollowed = create<Record<string, Followed | undefined>>(() => ({}));
const readers = new Map<string, { count: number; timer?: number }>();

/** Reads a job's outline now, and again for as long as the job runs and a pane shows it. */
export async function refreshOutline(job: string): Promise<void> {
  const reader = readers.get(job);
  if (!reader) return;
  const followed: Followed = await lab.readOutline(job).then(
    (outline) => ({ outline }),
    (error: unknown) => ({ error: failureText(error) }),
  );
  if (readers.get(job) !== reader) return;
  useFollowed.setState({ [job]: followed });
  clearTimeout(reader.timer);
  if (followed.outline && followed.outline.job.status !== 'running') return;
  reader.timer = window.setTimeout(() => void refreshOutline(job), followed.outline ? LIVE_MS : RETRY_MS);
}

/** Panes that show the same job share one reader. */
export function useOutline(job: string | undefined): Followed {
  useEffect(() => {
    if (job === undefined) return;
    const reader = readers.get(job) ?? { count: 0 };
    readers.set(job, reader);
    if (reader.count++ === 0) void refreshOutline(job);
    return () => {
      if (--reader.count > 0) return;
      clearTimeout(reader.timer);
      readers.delete(job);
      useFollowed.setState({ [job]: undefined });
    };
  }, [job]);
  return useFollowed((all) => (job === undefined ? undefined : all[job])) ?? {};
}
