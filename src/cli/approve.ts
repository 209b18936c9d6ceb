import { approveReport } from '../lab/api/index.ts';
import { command, inLab } from './command.ts';

export const approveCommand = command(
  'approve',
  "record that you have read a case's report; the certificate says so",
)
  .argument('<case>', 'a folder or a name')
  .action(
    inLab(async ({ lab }, reference: string) => {
      const { report, sha256 } = await approveReport(lab, reference);
      return {
        json: { approved: true, sha256 },
        text: `${report.trim()}\n\nApproved. Any edit to the report ends the approval.`,
      };
    }),
  );
