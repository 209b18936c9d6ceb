import { useEffect, useRef, useState } from 'react';
import { lab, failureText } from '../lab/connection.ts';

export interface Loaded<T> {
  /** The last result, which is kept while the next one loads. */
  value?: T;
  error?: string;
  /** Whether `value` is for the current inputs. */
  fresh: boolean;
}

/** Loads whenever `inputs` change. One load runs at a time, and loads that are already outdated are skipped. */
export function useLoad<T>(inputs: unknown[], load: () => Promise<T>): Loaded<T> {
  const key = JSON.stringify(inputs);
  const [last, setLast] = useState<{ key?: string; value?: T; error?: string }>({});
  const queue = useRef(Promise.resolve());

  useEffect(() => {
    let isActive = true;
    queue.current = queue.current.then(async () => {
      if (!isActive) return;
      try {
        setLast({ key, value: await load() });
      } catch (error) {
        setLast({ key, error: failureText(error) });
      }
    });
    return () => void (isActive = false);
  }, [key]);

  return { value: last.value, error: last.error, fresh: last.key === key };
}

/** Loads a blob's contents. While loading, it returns no value, and never the previous blob's. */
export function useRecording(hash: string | undefined, encoding: 'utf8' | 'base64' = 'utf8'): Loaded<string> {
  const loaded = useLoad([hash], async () => (hash ? lab.readRecording(hash, encoding) : ''));
  return loaded.fresh ? loaded : { fresh: false };
}
