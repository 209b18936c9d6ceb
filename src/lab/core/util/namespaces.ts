import { readlinkSync } from 'node:fs';

/** Linux gives its initial PID namespace a fixed number. */
const FIRST_PID_NAMESPACE = 'pid:[4026531836]';

/** The id of this process's namespace of one kind. Empty if the system has no namespaces. */
export function namespaceOf(kind: 'pid' | 'time'): string {
  try {
    return readlinkSync(`/proc/self/ns/${kind}`);
  } catch {
    return '';
  }
}

/** Whether this process is in a container, or otherwise has pids that are not the machine's. */
export const hasNestedPids = (): boolean => !['', FIRST_PID_NAMESPACE].includes(namespaceOf('pid'));
