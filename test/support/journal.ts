import { openLab } from '../../src/lab/api/lab.ts';
import { readEntries } from '../../src/lab/core/store/journal.ts';

/** The events of a job in the workspace at `home`. */
export async function journalOf(home: string, job: string) {
  const lab = await openLab(home);
  return readEntries(lab, job).finally(() => lab.close());
}

/** The greatest number of a job's planned copies that ran at one time. Copies of the baseline do not count. */
export async function peakCopies(home: string, job: string): Promise<number> {
  const [planned, running] = [new Set<string>(), new Set<string>()];
  let peak = 0;
  for (const entry of await journalOf(home, job)) {
    if (entry.type === 'plan') for (const { id, rounds } of entry.copies) if (rounds) planned.add(id);
    if (entry.type === 'copy_started' && planned.has(entry.copy)) running.add(entry.copy);
    if (entry.type === 'copy_ended') running.delete(entry.copy);
    peak = Math.max(peak, running.size);
  }
  return peak;
}
