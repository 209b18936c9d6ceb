// Whether every process in sight belongs to the image that this one runs from. Only then may processes be killed
// by their user or their name.
import { MachineError } from '../util/errors.ts';
import { hasNestedPids } from '../util/namespaces.ts';
import { procFile } from './process-table.ts';

export interface Surroundings {
  hasNestedPids: boolean;
  /** Whether this code is where an image of the lab's has it. Some evaluators boot an image as a virtual machine. */
  isInImage: boolean;
  /** `mountinfo` of this process, and of its namespace's init. */
  ownMounts: string;
  initMounts: string;
}

/** With the machine's pids, or a pod's, init has another root than this process. */
export function isContained({ hasNestedPids, isInImage, ownMounts, initMounts }: Surroundings): boolean {
  const root = rootIn(ownMounts);
  return (hasNestedPids || isInImage) && !!root && root === rootIn(initMounts);
}

/** The device and the folder that are mounted last at `/`. */
const rootIn = (mountinfo: string) =>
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
