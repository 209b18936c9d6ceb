import { workspace } from './cli.ts';
import { journalOf } from './journal.ts';

/** Screens one file's sites on one core, and counts the suite runs that this took. */
export async function screenFile(host: string, file: string) {
  const lab = workspace();
  const { json, stderr } = await lab.run(['walk', host, '--count', '0', '--only', file, '--jobs', '1']);
  const runs = (await journalOf(lab.home, json.job)).filter(
    ({ type, phase, copy }) => type === 'phase_ended' && phase === 'suite' && copy.startsWith('screening'),
  );
  return { json, stderr, runs };
}
