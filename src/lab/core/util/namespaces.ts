import { readlinkSync } from 'node:fs';

/** Linux gives the one that it boots with a fixed number. */
const FIRST_PID_NAMESPACE = 'pid:[4026531836]';

/** Names this process's namespace of one kind. Empty where the system has none. */
export function namespaceOf(kind: 'pid' | 'time'): string {
  try {
    return readlinkSync(`/proc/self/ns/${kind}`);
  } catch {
    return '';
  }
}

/** Whether this process is in a container, or otherwise has pids that are not the machine's. */
export const hasNestedPids = (): boolean => !['', FIRST_PID_NAMESPACE].includes(namespaceOf('pid'));
