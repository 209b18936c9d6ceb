import type { Finding } from '../../contract/hunt.ts';
import { MachineError } from '../base/errors.ts';
import type { Store } from '../store/store.ts';
import type { Tree } from '../tree/tree.ts';

/** The tree on which a finding's check last failed. Only a workspace in which the check has failed has it. */
export const failedTree = ({ blobs }: Store, { failedOn }: Finding): Promise<Tree | undefined> =>
  blobs.getTree(failedOn).catch((error: unknown) => {
    if (!(error instanceof MachineError)) throw error;
    return undefined;
  });
