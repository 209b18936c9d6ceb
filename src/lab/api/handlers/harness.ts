import type { LabCalls } from '../../../contract/calls.ts';
import { HarnessSettings } from '../../../contract/harness.ts';
import { scoreHarnesses } from '../../assessment/index.ts';
import type { Lab } from '../../core/index.ts';
import { startInBackground } from './start.ts';

export const harnessCalls = (lab: Lab) =>
  ({
    startHarnessScore: (project) =>
      startInBackground((onStart) => scoreHarnesses(lab, HarnessSettings.parse({ project }), { onStart })),
  }) satisfies Partial<LabCalls>;
