import type { LabCalls } from '../../contract/calls.ts';
import { getBrowser } from '../core/index.ts';
import { findEngine } from '../engine/index.ts';
import { authoringCalls } from './handlers/authoring.ts';
import { caseCalls } from './handlers/cases.ts';
import { evaluationCalls } from './handlers/evaluation.ts';
import { evidenceCalls } from './handlers/evidence.ts';
import { harnessCalls } from './handlers/harness.ts';
import { hostCalls } from './handlers/hosts.ts';
import { huntCalls } from './handlers/hunt.ts';
import { jobCalls } from './handlers/jobs.ts';
import { ledgerCalls } from './handlers/ledger.ts';
import { raceCalls } from './handlers/race.ts';
import { settingsCalls } from './handlers/settings.ts';
import { sharingCalls } from './handlers/sharing.ts';
import { textCalls } from './handlers/texts.ts';
import { walkCalls } from './handlers/walk.ts';
import type { OpenLab } from './lab.ts';
import { examineMachine } from './operations/doctor.ts';
import { timelineCalls } from './timeline/calls.ts';

/** The handler of each call that the screens can make. */
export const labCalls = (lab: OpenLab): LabCalls => ({
  examine: examineMachine,
  hasEngine: async () => !!(await findEngine()),
  getBrowser: async () => !!(await getBrowser(() => undefined)),
  ...jobCalls(lab),
  ...caseCalls(lab),
  ...authoringCalls(lab),
  ...textCalls(lab),
  ...hostCalls(lab),
  ...harnessCalls(lab),
  ...raceCalls(lab),
  ...evaluationCalls(lab),
  ...huntCalls(lab),
  ...walkCalls(lab),
  ...evidenceCalls(lab),
  ...ledgerCalls(lab),
  ...settingsCalls(lab),
  ...sharingCalls(lab),
  ...timelineCalls(lab),
});
