import type { ReactNode } from 'react';
import { Icon } from './Icon.tsx';

const ICONS = { good: 'check', warn: 'warning', bad: 'warning', plain: 'info' } as const;
export type NoticeTone = keyof typeof ICONS;

interface Props {
  tone: NoticeTone;
  action?: { label: string; run: () => void };
  onDismiss?: () => void;
  children: ReactNode;
}

export function Notice({ tone, action, onDismiss, children }: Props) {
  return (
    <div className={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon name={ICONS[tone]} />
      <div className="text">{children}</div>
      {action && (
        <button className="small" onClick={action.run}>
          {action.label}
        </button>
      )}
      {onDismiss && (
        <button className="bare" aria-label="Dismiss" onClick={onDismiss}>
          <Icon name="cross" />
        </button>
      )}
    </div>
  );
}
