import type { LabCalls } from '../../../contract/calls.ts';
import type { Lab } from '../../core/index.ts';
import { addHost, hostProblemText, pinHost, removeHost } from '../../engine/index.ts';
import { listHostBaselines } from '../operations/host-list.ts';
import { startInBackground } from './start.ts';

export const hostCalls = (lab: Lab) =>
  ({
    listHosts: () => listHostBaselines(lab),

    async pinHost({ dir, detect }) {
      // A host that was only partly detected is still listed, so that the user can complete its host file.
      const { name, notes, warnings, problem } = await pinHost(lab, dir, { detect });
      const advice = problem && hostProblemText(problem, 'take the baseline');
      return { name, notes: advice ? [advice] : [...warnings, ...notes] };
    },

    startBaseline: (dir) => startInBackground((onStart) => addHost(lab, dir, { onStart })),
    removeHost: (name) => removeHost(lab, name),
  }) satisfies Partial<LabCalls>;
