import { useEffect, useRef, useState } from 'react';
import { lab, failureText } from '../lab/connection.ts';

export interface Loaded<T> {
  /** The last answer, which stays while the next is on its way. */
  value?: T;
  error?: string;
  /** Whether that answer is for the present inputs. */
  fresh: boolean;
}

/** Loads whenever `inputs` change. One load runs at a time, so scrubbing skips those that it overtakes. */
export function useLoad<T>(inputs: unknown[], load: () => Promise<T>): Loaded<T> {
  const key = JSON.stringify(inputs);
  const [last, setLast] = useState<{ key?: string; value?: T; error?: string }>({});
  const queue = useRef(Promise.resolve());

  useEffect(() => {
    let wanted = true;
    queue.current = queue.current.then(async () => {
      if (!wanted) return;
      try {
        setLast({ key, value: await load() });
      } catch (error) {
        setLast({ key, error: failureText(error) });
      }
    });
    return () => void (wanted = false);
  }, [key]);

  return { value: last.value, error: last.error, fresh: last.key === key };
}

/** A blob's contents, and never those of the blob before. */
export function useRecording(hash: string | undefined, encoding: 'utf8' | 'base64' = 'utf8'): Loaded<string> {
  const loaded = useLoad([hash], async () => (hash ? lab.readRecording(hash, encoding) : ''));
  return loaded.fresh ? loaded : { fresh: false };
}
