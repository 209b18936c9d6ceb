// Writes a record's file, and reads its counts of near misses back.
import { CaseRecord, type NearMissCounts } from '../../../contract/record.ts';
import { keyOf, treeId, type Tree, type TreeFile } from '../../core/index.ts';

/** What fixes a case's trees. */
export interface CaseCode {
  clean: Tree;
  buggy: Tree;
  fixPatch?: TreeFile;
}

const countsKey = ({ batches }: Pick<CaseRecord, 'batches'>, { clean, buggy, fixPatch }: CaseCode) =>
  keyOf(batches, treeId(clean), treeId(buggy), fixPatch?.hash);

/** The record as JSON with one scenario to a line, so that line tools and diffs work on it. */
export function recordText(recorded: CaseRecord['batches'], counts: NearMissCounts, code: CaseCode): string {
  // Parsing puts the keys in the order that they will have when the file is read.
  const { batches } = CaseRecord.parse({
    version: 1,
    batches: JSON.parse(JSON.stringify(recorded)) as unknown,
  });
  const lines = batches.map(
    (batch) => `[\n${batch.map((scenario) => JSON.stringify(scenario)).join(',\n')}\n]`,
  );
  const nearMisses = JSON.stringify({ ...counts, key: countsKey({ batches }, code) });
  return `{"version":1,"nearMisses":${nearMisses},"batches":[${lines.join(',')}]}\n`;
}

/** Returns nothing if the scenarios, the app or a patch has changed since the near misses ran. */
export function nearMissCounts(record: CaseRecord, code: CaseCode): NearMissCounts | undefined {
  if (record.nearMisses?.key !== countsKey(record, code)) return undefined;
  const { made, refused, equivalent } = record.nearMisses;
  return { made, refused, equivalent };
}
