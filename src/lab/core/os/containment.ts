// Checks that every visible process belongs to the container that this process runs in. Only then is it safe to kill
// processes by user or by name.
import { MachineError } from '../util/errors.ts';
import { hasNestedPids } from '../util/namespaces.ts';
import { procFile } from './process-table.ts';

export interface Surroundings {
  hasNestedPids: boolean;
  /**
   * Whether this code runs from the path that the lab's images use. Needed because some evaluators boot an image as a
   * virtual machine, which has no nested PID namespace.
   */
  isInImage: boolean;
  /** `mountinfo` of this process, and of its namespace's init. */
  ownMounts: string;
  initMounts: string;
}

/** If the PID namespace is shared with the machine or a pod, init has a different root mount than this process. */
export function isContained({ hasNestedPids, isInImage, ownMounts, initMounts }: Surroundings): boolean {
  const root = rootMount(ownMounts);
  return (hasNestedPids || isInImage) && !!root && root === rootMount(initMounts);
}

/** Returns the device and folder of the last mount at `/`. */
const rootMount = (mountinfo: string) =>
  [...mountinfo.matchAll(/^\d+ \d+ (\S+ \S+) \/ /gm)].map(([, source]) => source).pop();

export function requireContained(): void {
  const surroundings = {
    hasNestedPids: hasNestedPids(),
    isInImage: import.meta.url.startsWith('file:///bugwalk/'),
    ownMounts: procFile('self', 'mountinfo') ?? '',
    initMounts: procFile(1, 'mountinfo') ?? '',
  };
  if (isContained(surroundings)) return;
  throw new MachineError(
    "This ends processes that it did not start, so it runs only in a container with a PID namespace of its own. Do not share the machine's or a pod's, as --pid=host and shareProcessNamespace do.",
  );
}
