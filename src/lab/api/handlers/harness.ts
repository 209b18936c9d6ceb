import type { LabCalls } from '../../../contract/calls.ts';
import { HarnessSettings } from '../../../contract/harness.ts';
import { scoreHarnesses } from '../../assessment/index.ts';
import type { Lab } from '../../core/index.ts';
import { started } from './jobs.ts';

export const harnessCalls = (lab: Lab) =>
  ({
    startHarnessScore: (project) =>
      started((onStart) => scoreHarnesses(lab, HarnessSettings.parse({ project }), { onStart })),
  }) satisfies Partial<LabCalls>;
