import { useEffect, useRef, useState } from 'react';
import { failureText } from './connection.ts';

const waiting = new Set<() => void>();

/** Makes every poller read again at once. Call it after a change. */
export const refresh = (): void => [...waiting].forEach((wake) => wake());

/** Calls `read` repeatedly, so that outside edits and the CLI's jobs show up. Returns a function that stops polling. */
export function poll(read: () => Promise<void>, ms: number): () => void {
  let isActive = true;
  void (async () => {
    while (isActive) {
      let wake = () => {};
      const woken = new Promise<void>((resolve) => waiting.add((wake = resolve)));
      await read();
      const timer = setTimeout(wake, ms);
      await woken;
      clearTimeout(timer);
      waiting.delete(wake);
    }
  })();
  return () => (isActive = false);
}

export interface Polled<T> {
  /** The last result for this key. It keeps its identity while its contents are unchanged. */
  data?: T;
  error?: string;
}

export function usePolled<T>(key: string, read: () => Promise<T>, ms = 2000): Polled<T> {
  const [polled, setPolled] = useState<Polled<T> & { key: string }>();
  const latest = useRef(read);
  latest.current = read;

  useEffect(() => {
    let last: string | undefined;
    let isActive = true;
    const stop = poll(async () => {
      if (last && document.hidden) return;
      const result = await latest.current().then(
        (data) => ({ data }),
        (error: unknown) => ({ error: failureText(error) }),
      );
      if (isActive && last !== (last = JSON.stringify(result))) setPolled({ key, ...result });
    }, ms);
    return () => {
      isActive = false;
      stop();
    };
  }, [key, ms]);

  return polled?.key === key ? polled : {};
}
