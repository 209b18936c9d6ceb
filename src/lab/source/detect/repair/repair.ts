import type { Tree } from '../../../core/index.ts';
import type { Adjustments } from '../adjustments.ts';
import type { Detected } from '../detected.ts';

/** How far a host file got, in order. `done` has a suite that passes tests, though perhaps not all. */
export const SETUP_STAGES = [
  'detect',
  'install',
  'build',
  'migrate',
  'seed',
  'start',
  'suite',
  'done',
] as const;
export type SetupStage = (typeof SETUP_STAGES)[number];

/** What a try of a detected host file showed. */
export interface Symptoms {
  tree: Tree;
  detected: Detected;
  adjustments: Adjustments;
  stage: SetupStage;
  /** The output of what failed, with the messages of failed tests. */
  output: string;
  timedOut: boolean;
  /** The suite that passed no test. */
  suite?: number;
  /** How many tests and test files failed. */
  failed: number;
  /** Whether over a fifth of the tests did not pass. */
  poor: boolean;
}

export interface HostRepair {
  /** Follows "The host file now". */
  change: string;
  adjust: Adjustments;
  /** The output does not point to it. It is only the next candidate. */
  guess?: boolean;
}

/** Answers with no repair where its kind of fault is absent. */
export type RepairRule = (symptoms: Symptoms) => HostRepair[];

export const repairIf = (condition: unknown, change: string, adjust: Adjustments): HostRepair[] =>
  condition ? [{ change, adjust }] : [];

export const guesses = (repairs: HostRepair[]): HostRepair[] =>
  repairs.map((repair) => ({ ...repair, guess: true }));
