// Notices about tools that this machine lacks, for the screens that need those tools.
import { useState } from 'react';
import { create } from 'zustand';
import type { Diagnosis } from '../../contract/views.ts';
import { lab } from '../lab/connection.ts';
import { Notice } from '../ui/Notice.tsx';
import { runAction, showToast } from './toasts.tsx';

export const useMachine = create<{ findings?: Diagnosis[] }>(() => ({}));

export const refreshDiagnoses = async (): Promise<void> =>
  useMachine.setState({ findings: await lab.examine() });

/** Shows nothing unless the machine lacks the part. */
export function MissingToolNotice({
  part,
  children,
}: {
  part: 'docker' | 'browser' | 'git';
  children: string;
}) {
  const finding = useMachine(({ findings }) => findings?.find(({ name }) => name === part));
  const [isBusy, setBusy] = useState(false);
  if (!finding || finding.ok) return null;

  async function fixOrRecheck() {
    setBusy(true);
    try {
      if (part === 'browser' && !(await lab.getBrowser()))
        showToast('warn', 'No browser could be had. Install Chromium or Chrome.');
      await refreshDiagnoses();
    } finally {
      setBusy(false);
    }
  }
  const label = isBusy ? 'Working…' : part === 'browser' ? 'Get one' : 'Look again';
  return (
    <Notice tone="warn" action={{ label, run: () => isBusy || runAction(fixOrRecheck) }}>
      {part === 'browser' ? children : `${children} ${finding.remedy ?? ''}`}
    </Notice>
  );
}
