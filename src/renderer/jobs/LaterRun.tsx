import { go } from '../shell/place.ts';
import { Notice } from '../ui/Notice.tsx';

/** Shown when a job newer than the one on screen ended without a verdict, with a link to it. */
export function LaterRun({ job, children }: { job: string | null; children: string }) {
  if (!job) return null;
  return (
    <Notice tone="plain" action={{ label: 'Show it', run: () => go({ screen: 'jobs', job }) }}>
      {children}
    </Notice>
  );
}
