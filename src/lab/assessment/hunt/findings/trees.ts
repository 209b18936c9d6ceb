import type { Finding } from '../../../../contract/hunt.ts';
import { MachineError, type Store, type Tree } from '../../../core/index.ts';

/** The tree on which a finding's check last failed. Only a workspace in which the check has failed has it. */
export const failedTree = ({ blobs }: Store, { failedOn }: Finding): Promise<Tree | undefined> =>
  blobs.getTree(failedOn).catch((error: unknown) => {
    if (!(error instanceof MachineError)) throw error;
    return undefined;
  });
