import type { LabCalls } from '../../../contract/calls.ts';
import type { OpenLab } from '../lab.ts';
import { planRaceBudget, raceNewSpec } from '../operations/races.ts';
import { exportTranscript } from '../operations/transcripts.ts';
import { startInBackground } from './start.ts';

export const raceCalls = (lab: OpenLab) =>
  ({
    planRace: (settings) => planRaceBudget(lab, settings),
    startRace: (spec, settings) =>
      startInBackground((onStart) => raceNewSpec(lab, spec, settings, { onStart })),
    saveTranscript: async ({ job, ...options }) => void (await exportTranscript(lab, job, options)),
  }) satisfies Partial<LabCalls>;
