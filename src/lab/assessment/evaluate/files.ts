// An evaluation as files: CSV and JSON, with each patch and transcript.
import { mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { attemptReasons } from '../../../contract/evaluation-words.ts';
import type { Estimate, Evaluation, PricedAttempt, SolverSummary } from '../../../contract/evaluation.ts';
import { buildTranscript } from '../../agents/index.ts';
import {
  draftName,
  draftParentFolder,
  publishFolder,
  readEntries,
  textCell,
  treeOf,
  whileWriting,
  writeFolder,
  type Store,
} from '../../core/index.ts';
import { groupBy } from './summary.ts';

type Cell = string | number | null | undefined;

function csv(rows: Record<string, Cell>[]): string {
  const cell = (value: Cell) =>
    typeof value === 'string' ? textCell(value) : typeof value === 'number' ? Number(value.toFixed(6)) : '';
  const lines = [Object.keys(rows[0] ?? {}), ...rows.map((row) => Object.values(row).map(cell))];
  return lines.map((line) => `${line.join(',')}\n`).join('');
}

export const TABLES = ['models', 'shapes', 'cases', 'attempts'] as const;

export function evaluationCsv(evaluation: Evaluation, table: (typeof TABLES)[number]): string {
  const cases = new Map(evaluation.cases.map((kase) => [kase.id, kase]));
  const caseCells = (id: string) => ({
    case: cases.get(id)?.name,
    instance_id: id,
    shape: cases.get(id)?.shape,
  });
  if (table === 'attempts')
    return csv(
      evaluation.results.map((each) => ({
        attempt: each.id,
        solver: each.solver,
        ...caseCells(each.case),
        ...attemptCells(each),
      })),
    );
  const rows = { models: evaluation.byModel, shapes: evaluation.byShape, cases: evaluation.byCase }[table];
  const ks = [...new Set(rows.flatMap(({ passAt }) => passAt.map(({ k }) => k)))]
    .filter((k) => k > 1)
    .sort((a, b) => a - b);
  return csv(
    rows.map((row) => ({
      solver: row.solver,
      ...(row.case ? caseCells(row.case) : row.shape && { shape: row.shape }),
      ...summaryCells(row, ks),
    })),
  );
}

const attemptCells = (attempt: PricedAttempt) => ({
  outcome: attempt.outcome,
  why: attemptReasons(attempt),
  usd: attempt.usd,
  held_usd: attempt.heldUsd,
  seconds: attempt.ms && attempt.ms / 1000,
  replaced_by: attempt.replacedBy,
  from: attempt.given?.from,
  message: attempt.message,
});

const estimateCells = (name: string, estimate?: Estimate | null) => ({
  [name]: estimate?.value,
  [`${name}_low`]: estimate?.low,
  [`${name}_high`]: estimate?.high,
});

function summaryCells(row: SolverSummary, ks: number[]): Record<string, Cell> {
  const { cases, attempts, resolved, errors, pending, usd } = row;
  const passes = ks.flatMap((k) => {
    const pass = row.passAt.find((each) => each.k === k);
    return Object.entries({
      ...estimateCells(`pass_at_${k}`, pass),
      [`pass_at_${k}_cases`]: pass?.cases ?? 0,
    });
  });
  return {
    ...{ cases, attempts, resolved, errors, pending },
    ...estimateCells('solve_rate', row.solveRate),
    ...Object.fromEntries(passes),
    ...{ usd, held_usd: row.heldUsd, mean_usd: row.meanUsd, mean_seconds: row.meanSeconds },
  };
}

/** `dir` must be new or empty. The files are written in a draft folder, and moved there once all are complete. */
export async function writeEvaluation(store: Store, evaluation: Evaluation, dir: string): Promise<void> {
  const json = (data: unknown) => `${JSON.stringify(data, null, 2)}\n`;
  const draft = join(draftParentFolder(dir), draftName('evaluation'));
  const write = (files: Record<string, Buffer | string>) => writeFolder(draft, treeOf(files));
  await mkdir(dirname(dir), { recursive: true });
  await whileWriting(store, dir, async () => {
    try {
      await write(
        Object.fromEntries(TABLES.map((table) => [`${table}.csv`, evaluationCsv(evaluation, table)])),
      );
      await write({ 'evaluation.json': json(evaluation) });
      for (const { id, patch } of evaluation.results)
        if (patch) await write({ [`patches/${id}.patch`]: await store.blobs.get(patch) });
      for (const [job, attempts] of groupBy(evaluation.results, (attempt) => attempt.job ?? '')) {
        const entries = await readEntries(store, job);
        for (const { id, lane } of attempts) {
          const transcript = await buildTranscript(store, job, entries, lane);
          if (transcript) await write({ [`transcripts/${id}.json`]: json(transcript) });
        }
      }
      await publishFolder(draft, dir);
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  });
}
