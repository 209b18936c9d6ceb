import { cleanWorkspace, totalBytes, type Evicted } from '../lab/api/index.ts';
import { command, printingResult } from './command.ts';
import { table } from './output.ts';

const size = (bytes: number) =>
  bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;

function cleanText({ removed, freedBytes, keptBytes, silent }: Evicted, dryRun: boolean): string {
  const rows = [...new Set(removed.map(({ kind }) => kind))].map((kind) => {
    const own = removed.filter((each) => each.kind === kind);
    return [`  ${kind}`, String(own.length), size(totalBytes(own))];
  });
  return [
    ...(rows.length
      ? [`${dryRun ? 'Would free' : 'Freed'} ${size(freedBytes)}:`, table(rows)]
      : ['Nothing to remove.']),
    ...(keptBytes ? [`Running jobs are using ${size(keptBytes)}.`] : []),
    ...silent.map((host) => `warning: The Docker engine ${host} does not answer, so its images stay.`),
  ].join('\n');
}

export const cleanCommand = command(
  'clean',
  'remove kept installs, builds and downloads that no running job uses',
)
  .option('--dry-run', 'only say what would go')
  .action(
    printingResult(async ({ dryRun = false }: { dryRun?: boolean }) => {
      const result = await cleanWorkspace(dryRun);
      return { json: { dryRun, ...result }, text: cleanText(result, dryRun) };
    }),
  );
