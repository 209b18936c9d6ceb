import { Option } from 'commander';
import { ProbeKind } from '../contract/case.ts';
import { captureCaseEdit, someOf, type Captured } from '../lab/api/index.ts';
import { command, inLab } from './command.ts';
import { displayPath } from './output.ts';

export function capturedText({ file, changed, ignored, backup, updated }: Captured): string {
  const leftOut = ignored.length
    ? `\nLeft out, as tests, backups or outside the source: ${someOf(ignored, 20)}`
    : '';
  const kept = backup ? `\nThe patch that it replaces is kept as ${displayPath(backup)}.` : '';
  const merged = updated.length
    ? `The app has changed, so the scratch tree was brought up to date: ${someOf(updated, 20)}.\n`
    : '';
  return `${merged}Wrote ${displayPath(file)}, which changes ${someOf(changed, 20)}.${leftOut}${kept}`;
}

export const captureCommand = command(
  'capture',
  "write the edit in a case's scratch tree as its bug, its fix or a probe",
)
  .argument('<case>', 'a folder or a name')
  .addOption(
    new Option('--as <kind>', 'what the edit is')
      .choices(['bug', 'fix', ...ProbeKind.options])
      .default('bug'),
  )
  .action(
    inLab(async ({ lab }, reference: string, { as }: { as: 'bug' | 'fix' | ProbeKind }) => {
      const captured = await captureCaseEdit(lab, reference, as);
      return {
        json: captured,
        text: `${capturedText(captured)}\nThe scratch tree now holds the buggy code.`,
      };
    }),
  );
