import { dirname } from 'node:path';
import { Option } from 'commander';
import type { LedgerReport } from '../contract/ledger.ts';
import {
  csvLines,
  InputError,
  isFolder,
  plural,
  readCurrentLedger,
  reconcileEntry,
  saveLedgerCsv,
} from '../lab/api/index.ts';
import { command, dollars, forwardJsonOption, inLab, REPLACE_OPTION, wholeNumber } from './command.ts';
import { displayPath, dollarText, table } from './output.ts';

type Grouping = 'job' | 'model' | 'day';

const MAX_UNCERTAIN_ROWS = 20;

function reportText(report: LedgerReport, by: Grouping[]): string {
  if (!report.calls) return 'The ledger has no call.';
  const groups = {
    job: report.byJob.map((sums) => ({ name: sums.job, ...sums })),
    model: report.byModel.map((sums) => ({ name: sums.model, ...sums })),
    day: report.byDay.map((sums) => ({ name: sums.day, ...sums })),
  };
  const tables = by.map((grouping) =>
    table([
      [grouping === 'day' ? 'day (UTC)' : grouping, 'calls', 'settled', 'reserved'],
      ...groups[grouping].map((row) => [
        row.name,
        `${row.calls}`,
        dollarText(row.settledUsd),
        dollarText(row.reservedUsd),
      ]),
    ]),
  );
  const total = `${dollarText(report.settledUsd)} settled and ${dollarText(report.reservedUsd)} reserved, in ${plural(report.calls, 'call')}.`;
  return [...tables, total, ...uncertainText(report)].join('\n\n');
}

function uncertainText({ entries }: LedgerReport): string[] {
  const held = entries.filter(({ state, usd }) => state === 'uncertain' && usd > 0);
  if (!held.length) return [];
  const rows = held
    .slice(-MAX_UNCERTAIN_ROWS)
    .map(({ id, at, model, usd, note }) => [
      `${id}`,
      new Date(at).toISOString(),
      model,
      dollarText(usd),
      note ?? '',
    ]);
  const some = held.length > rows.length ? ` These are the last ${rows.length}; --csv lists all.` : '';
  return [
    `${plural(held.length, 'call is', 'calls are')} uncertain: the provider may have billed up to the reservation.${some}`,
    table([['entry', 'time', 'model', 'reserved', 'why'], ...rows]),
    "Look each up on the provider's bill, then:  bugwalk ledger reconcile <entry> --usd <amount>",
  ];
}

const reconcile = command('reconcile', 'settle an uncertain entry at what the provider billed')
  .argument('<entry>', "the entry's number", wholeNumber(1, Number.MAX_SAFE_INTEGER))
  .requiredOption('--usd <amount>', 'what the call cost; 0 if it was not billed', dollars)
  .option('--note <text>', 'where the amount came from')
  .action(
    inLab(async ({ lab }, id: number, { usd, note }: { usd: number; note?: string }) => {
      const entry = await reconcileEntry(lab, id, usd, note);
      return { json: { entry }, text: `Entry ${id} is settled at ${dollarText(usd)}.` };
    }),
  );

export const ledgerCommand = command('ledger', 'show what paid calls have cost, by job, model and day')
  .option('--job <id>', 'only this job')
  .addOption(new Option('--by <grouping>', 'show only these sums').choices(['job', 'model', 'day']))
  .option('--csv <file>', 'write every entry as CSV; - for standard output')
  .option(...REPLACE_OPTION)
  .addCommand(reconcile)
  .hook('preAction', forwardJsonOption)
  .action(
    inLab(
      async (
        { lab },
        options: { job?: string; by?: Grouping; csv?: string; replace?: boolean; json?: boolean },
      ) => {
        const { job, by, csv, replace, json } = options;
        if (csv === '-' && json) throw new InputError('--json needs standard output. Give --csv a file.');
        const report = await readCurrentLedger(lab, job);
        if (!csv) return { json: report, text: reportText(report, by ? [by] : ['job', 'model', 'day']) };

        if (csv === '-') return { json: report, text: csvLines(report.entries).join('\n') };
        if (!(await isFolder(dirname(csv))))
          throw new InputError(`There is no folder ${dirname(csv)}. Give --csv another file.`);
        const file = await saveLedgerCsv(report, csv, replace);
        return {
          json: { ...report, file },
          text: `Wrote ${plural(report.calls, 'entry', 'entries')} to ${displayPath(file)}.`,
        };
      },
    ),
  );
