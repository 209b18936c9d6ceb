import { useState } from 'react';
import { lab } from '../lab/connection.ts';
import { runAction } from '../shell/toasts.tsx';

/** Cancels a job, even one that another process is running. */
export function CancelButton({ job }: { job: string }) {
  const [isAsked, setAsked] = useState(false);
  return (
    <button
      aria-disabled={isAsked}
      onClick={() => runAction(() => lab.cancelJob(job).then(() => setAsked(true)))}
    >
      {isAsked ? 'Cancelling' : 'Cancel'}
    </button>
  );
}
