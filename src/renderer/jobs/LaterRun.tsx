import { go } from '../shell/place.ts';
import { Notice } from '../ui/Notice.tsx';

/** Says that a newer job than the one on screen decided nothing, if there is one, and leads to it. */
export function LaterRun({ job, children }: { job: string | null; children: string }) {
  if (!job) return null;
  return (
    <Notice tone="plain" action={{ label: 'Show it', run: () => go({ screen: 'jobs', job }) }}>
      {children}
    </Notice>
  );
}
