import type { LabCalls } from '../../../contract/calls.ts';
import { toMicros, toUsd } from '../../../contract/money.ts';
import {
  csvLines,
  markOrphansUncertain,
  readLedger,
  readLedgerEntries,
  reconcile,
  spendOf,
} from '../../agents/index.ts';
import { saveFile, type Lab } from '../../core/index.ts';

const NEWEST = 100;

export const ledgerCalls = (lab: Lab) =>
  ({
    async readLedger(job) {
      await markOrphansUncertain(lab);
      const { entries, ...sums } = await readLedger(lab, job ?? undefined);
      const spend = job ? await spendOf(lab, job) : [];
      const sum = (lane: string, key: 'settled' | 'reserved') =>
        toUsd(spend.reduce((total, row) => total + (row.lane === lane ? row[key] : 0), 0));
      return {
        ...sums,
        entries: entries.filter(
          ({ state }, index) => state !== 'settled' || index >= entries.length - NEWEST,
        ),
        byLane: [...new Set(spend.flatMap(({ lane }) => lane ?? []))].map((lane) => ({
          lane,
          settledUsd: sum(lane, 'settled'),
          reservedUsd: sum(lane, 'reserved'),
        })),
      };
    },
    reconcile: ({ entry, usd, note }) => reconcile(lab, entry, toMicros(usd), note || undefined),
    saveLedger: async (out, replace) =>
      void (await saveFile(out, `${csvLines(await readLedgerEntries(lab)).join('\r\n')}\r\n`, replace)),
  }) satisfies Partial<LabCalls>;
