import { useState } from 'react';
import type { CaseSummary } from '../../contract/calls.ts';
import { lab, messageOf } from '../lab/connection.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { refreshCases, type Told } from './store.ts';

interface Props {
  item: CaseSummary;
  tell: (told: Told | null) => void;
  onStarted: () => void;
}

export function RunButtons({ item, tell, onStarted }: Props) {
  const [starting, setStarting] = useState(false);
  const [asking, ask] = useState<{ quick: boolean } | null>(null);
  const [cancelled, setCancelled] = useState<string | null>(null);
  const running = item.last?.verdict === 'running' ? item.last.job : null;
  const blocked = starting || running !== null || item.problem !== null;

  async function start(quick: boolean, sandbox?: 'local') {
    ask(null);
    tell(null);
    setStarting(true);
    try {
      if (item.origin === 'imported' && !sandbox && !(await lab.hasEngine())) {
        ask({ quick });
      } else {
        await lab.startQualification({ case: item.dir, quick, sandbox });
        await refreshCases();
        onStarted();
      }
    } catch (error) {
      tell({ tone: 'bad', text: messageOf(error) });
    }
    setStarting(false);
  }

  function cancel(job: string) {
    setCancelled(job);
    lab.cancelJob(job).catch((error: unknown) => {
      setCancelled(null);
      tell({ tone: 'bad', text: messageOf(error) });
    });
  }

  function request(quick: boolean) {
    if (!blocked) void start(quick);
  }

  // Cancel takes the place of Quick run, so the second click of a double click is ignored there.
  return (
    <>
      {running === null ? (
        <button aria-disabled={blocked} onClick={({ detail }) => detail < 2 && request(true)}>
          Quick run
        </button>
      ) : (
        <button aria-disabled={cancelled === running} onClick={({ detail }) => detail < 2 && cancel(running)}>
          {cancelled === running ? 'Cancelling' : 'Cancel'}
        </button>
      )}
      <button className="primary" aria-disabled={blocked} onClick={() => request(false)}>
        Qualify
      </button>
      {asking && (
        <Dialog
          title="Run someone else's code?"
          action="Run on this machine"
          onSubmit={() => void start(asking.quick, 'local')}
          onClose={() => ask(null)}
        >
          <p>
            This case was imported, and no Docker engine answers to contain it. Its app and its checks will
            run as your user, able to read your files and reach the network. Go on only if you trust whoever
            made it.
          </p>
        </Dialog>
      )}
    </>
  );
}
