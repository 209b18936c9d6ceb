import type { Tree } from '../../../core/index.ts';
import type { Adjustments } from '../adjustments.ts';
import type { Detected } from '../detected.ts';

/** The stages that a host file can reach, in order. At `done`, a suite passes some tests, though perhaps not all. */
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

/** The result of one attempt to run a detected host file. */
export interface Symptoms {
  tree: Tree;
  detected: Detected;
  adjustments: Adjustments;
  stage: SetupStage;
  /** The output of what failed, with the messages of failed tests. */
  output: string;
  timedOut: boolean;
  /** The index of a suite that passed no test. */
  suite?: number;
  /** How many tests and test files failed. */
  failed: number;
  /** Whether over a fifth of the tests did not pass. */
  poor: boolean;
}

export interface HostRepair {
  /** Describes the change, as words that follow "The host file now". */
  change: string;
  adjust: Adjustments;
  /** Set if nothing in the output points to this repair, and it is only the next candidate. */
  guess?: boolean;
}

/** Returns no repairs if the symptoms do not show this rule's kind of fault. */
export type RepairRule = (symptoms: Symptoms) => HostRepair[];

export const repairIf = (condition: unknown, change: string, adjust: Adjustments): HostRepair[] =>
  condition ? [{ change, adjust }] : [];

export const asGuesses = (repairs: HostRepair[]): HostRepair[] =>
  repairs.map((repair) => ({ ...repair, guess: true }));
