import { create } from 'zustand';
import { failureText } from '../lab/connection.ts';
import { refresh } from '../lab/polled.ts';
import { Notice, type NoticeTone } from '../ui/Notice.tsx';

interface Toast {
  id: number;
  tone: NoticeTone;
  text: string;
  action?: { label: string; run: () => void };
}

const MAX_TOASTS = 3;
const AUTO_DISMISS_MS = 10_000;

const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));
const dismiss = (id: number) =>
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((toast) => toast.id !== id) }));
let lastId = 0;

/** Warnings and errors stay until they are dismissed. */
export function showToast(tone: NoticeTone, text: string, action?: Toast['action']): void {
  const id = ++lastId;
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter((toast) => toast.text !== text), { id, tone, text, action }].slice(-MAX_TOASTS),
  }));
  if (tone === 'good' || tone === 'plain') setTimeout(() => dismiss(id), AUTO_DISMISS_MS);
}

/** Runs a user's action, shows a toast if it fails, and then refreshes the screens. */
export function runAction(work: () => Promise<unknown>): void {
  void work()
    .catch((error: unknown) => showToast('bad', failureText(error)))
    .finally(refresh);
}

export function Toasts() {
  return (
    <section className="toasts" aria-label="Notices" aria-live="polite">
      {useToasts((state) => state.toasts).map(({ id, tone, text, action }) => (
        <Notice
          key={id}
          tone={tone}
          onDismiss={() => dismiss(id)}
          action={action && { label: action.label, run: () => (dismiss(id), action.run()) }}
        >
          {text}
        </Notice>
      ))}
    </section>
  );
}
