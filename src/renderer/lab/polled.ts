import { useEffect, useRef, useState } from 'react';
import { failureText } from './connection.ts';

const waiting = new Set<() => void>();

/** Has all that is polled read again at once. Call it after a change. */
export const refresh = (): void => [...waiting].forEach((wake) => wake());

/** Reads again and again, so that edits and the CLI's jobs show up. Answers with the way to stop. */
export function poll(read: () => Promise<void>, ms: number): () => void {
  let isWanted = true;
  void (async () => {
    while (isWanted) {
      let wake = () => {};
      const woken = new Promise<void>((resolve) => waiting.add((wake = resolve)));
      await read();
      const timer = setTimeout(wake, ms);
      await woken;
      clearTimeout(timer);
      waiting.delete(wake);
    }
  })();
  return () => (isWanted = false);
}

export interface Polled<T> {
  /** The last answer for this key. It stays the same object while nothing in it changes. */
  data?: T;
  error?: string;
}

export function usePolled<T>(key: string, read: () => Promise<T>, ms = 2000): Polled<T> {
  const [polled, setPolled] = useState<Polled<T> & { key: string }>();
  const latest = useRef(read);
  latest.current = read;

  useEffect(() => {
    let last: string | undefined;
    let isWanted = true;
    const stop = poll(async () => {
      if (last && document.hidden) return;
      const news = await latest.current().then(
        (data) => ({ data }),
        (error: unknown) => ({ error: failureText(error) }),
      );
      if (isWanted && last !== (last = JSON.stringify(news))) setPolled({ key, ...news });
    }, ms);
    return () => {
      isWanted = false;
      stop();
    };
  }, [key, ms]);

  return polled?.key === key ? polled : {};
}
