import type { LabCalls } from '../../../contract/calls.ts';
import type { OpenLab } from '../lab.ts';
import { readCurrentLedger, reconcileEntry, saveLedgerCsv, spendByLane } from '../operations/ledger.ts';

/** The screen lists this many of the newest entries, and any older one that is not settled. */
const RECENT_ENTRIES = 100;

export const ledgerCalls = (lab: OpenLab) =>
  ({
    async readLedger(job) {
      const { entries, ...sums } = await readCurrentLedger(lab, job ?? undefined);
      return {
        ...sums,
        entries: entries.filter(
          ({ state }, index) => state !== 'settled' || index >= entries.length - RECENT_ENTRIES,
        ),
        byLane: job ? await spendByLane(lab, job) : [],
      };
    },
    reconcile: async ({ entry, usd, note }) => void (await reconcileEntry(lab, entry, usd, note)),
    saveLedger: async (out, replace) =>
      void (await saveLedgerCsv(await readCurrentLedger(lab), out, replace)),
  }) satisfies Partial<LabCalls>;
