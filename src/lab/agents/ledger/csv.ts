import type { LedgerEntry } from '../../../contract/ledger.ts';
import { textCell } from '../../core/index.ts';

const COLUMNS: Record<string, (entry: LedgerEntry) => string | number | undefined> = {
  entry: ({ id }) => id,
  time: ({ at }) => new Date(at).toISOString(),
  job: ({ job }) => textCell(job),
  lane: ({ lane }) => textCell(lane),
  purpose: ({ purpose }) => textCell(purpose),
  model: ({ model }) => textCell(model),
  state: ({ state }) => state,
  usd: ({ usd }) => usd.toFixed(6),
  reservation_usd: ({ reservationUsd }) => reservationUsd.toFixed(6),
  reconciled: ({ reconciled }) => String(reconciled),
  input_tokens: ({ usage }) => usage?.input,
  cached_input_tokens: ({ usage }) => usage?.cachedInput,
  output_tokens: ({ usage }) => usage?.output,
  reasoning_tokens: ({ usage }) => usage?.reasoning,
  note: ({ note }) => textCell(note),
};

export function csvLines(entries: LedgerEntry[]): string[] {
  const cells = Object.values(COLUMNS);
  return [Object.keys(COLUMNS), ...entries.map((entry) => cells.map((cell) => cell(entry)))].map((row) =>
    row.join(','),
  );
}
