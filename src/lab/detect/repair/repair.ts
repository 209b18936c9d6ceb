import type { Tree } from '../../tree/tree.ts';
import type { Adjustments } from '../adjustments.ts';
import type { Detected } from '../detected.ts';

/** How far a host file got, in order. `done` has a suite that passes tests, though perhaps not all. */
export const STAGES = ['detect', 'install', 'build', 'migrate', 'seed', 'start', 'suite', 'done'] as const;
export type Stage = (typeof STAGES)[number];

/** What a try of a detected host file showed. */
export interface Symptoms {
  tree: Tree;
  detected: Detected;
  adjustments: Adjustments;
  stage: Stage;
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

export interface Repair {
  /** Follows "The host file now". */
  change: string;
  adjust: Adjustments;
  /** The output does not point to it. It is only the next candidate. */
  guess?: boolean;
}

/** Answers with no repair where its kind of fault is absent. */
export type Rule = (symptoms: Symptoms) => Repair[];

export const when = (condition: unknown, change: string, adjust: Adjustments): Repair[] =>
  condition ? [{ change, adjust }] : [];

export const guesses = (repairs: Repair[]): Repair[] => repairs.map((repair) => ({ ...repair, guess: true }));
