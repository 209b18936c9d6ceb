import type { Check } from '../case.ts';
import type { JobEvent, Phase, PlannedCopy } from '../events.ts';
import { type MatrixCell, checkCells, type CheckRan, suiteCell, type SuiteRan } from './cells.ts';

export interface CopyProgress {
  status: 'waiting' | 'running' | 'ran' | 'failed' | 'dropped';
  /** The phase that it is in, or stopped in. */
  phase: Phase | null;
  /** Rounds that have ended. */
  rounds: number;
}

export interface MatrixRow extends CopyProgress {
  copy: PlannedCopy;
  /** The suite's cell, then one for each check. */
  cells: MatrixCell[];
}

export interface Matrix {
  /** The checks that detect the bug, then the controls. */
  checks: Check[];
  rows: MatrixRow[];
  /** The host's baseline, if this job takes it. */
  baseline: { done: number; of: number } | null;
  notes: Extract<JobEvent, { type: 'note' }>[];
}

interface CopySeen extends CopyProgress {
  suite?: SuiteRan;
  runs: CheckRan[];
  differsFromRecord?: boolean;
}

function applyEvent(seen: CopySeen, event: Extract<JobEvent, { copy: string }>): void {
  switch (event.type) {
    case 'copy_started':
      seen.status = 'running';
      break;
    case 'phase_started':
      seen.phase = event.phase;
      break;
    case 'phase_ended':
      if (event.phase === 'round') seen.rounds++;
      break;
    case 'suite_ran':
      seen.suite = event;
      break;
    case 'check_ran':
      seen.runs.push(event);
      break;
    case 'record_replayed':
      seen.differsFromRecord = !!event.mismatch;
      break;
    case 'copy_ended':
      seen.status = event.status;
      break;
    case 'reused':
  }
}

const isBaseline = (copy: PlannedCopy) => copy.id.startsWith('baseline');

/** Builds a job's matrix from its events alone. */
export function matrixOf(events: JobEvent[], hasEnded: boolean): Matrix {
  const copies = new Map<string, { copy: PlannedCopy; seen: CopySeen }>();
  const listed = new Map<string, Check>();
  const notes: Matrix['notes'] = [];

  for (const event of events) {
    if (event.type === 'plan') {
      for (const check of event.checks) listed.set(check.id, check);
      for (const copy of event.copies) {
        copies.set(copy.id, { copy, seen: { status: 'waiting', phase: null, rounds: 0, runs: [] } });
      }
    } else if (event.type === 'note') {
      notes.push(event);
    } else if ('copy' in event) {
      const planned = copies.get(event.copy);
      if (planned) applyEvent(planned.seen, event);
      if (event.type === 'record_replayed' && event.mismatch)
        notes.push({ type: 'note', level: 'warning', text: `On ${event.copy}: ${event.mismatch}` });
    }
  }

  const checks = [...listed.values()].sort((a, b) => Number(b.detects) - Number(a.detects));
  const all = [...copies.values()].map(
    ({ copy, seen: { status, phase, rounds, suite, runs, differsFromRecord = false } }): MatrixRow => {
      // A job whose process died leaves copies that never ended.
      const cutOff = hasEnded && (status === 'waiting' || status === 'running');
      const cells = [suiteCell(copy, suite), ...checkCells(copy, checks, runs, differsFromRecord)];
      return { copy, status: cutOff ? 'dropped' : status, phase, rounds, cells };
    },
  );

  const baseline = all.filter((row) => isBaseline(row.copy));
  const done = baseline.filter((row) => row.status === 'ran').length;
  return {
    checks,
    rows: all.filter((row) => !isBaseline(row.copy)),
    baseline: baseline.length > 0 ? { done, of: baseline.length } : null,
    notes,
  };
}
