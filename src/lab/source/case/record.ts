import { CaseRecord, RECORD_FILE } from '../../../contract/record.ts';
import { parseJson, validated, type Tree, type TreeFile } from '../../core/index.ts';

/** Every copy of an admission replays the same file, which can have a megabyte. */
const parsed = new WeakMap<TreeFile, CaseRecord>();

/** The record among a case's check files, if it has one. Throws an `InputError` if the file is malformed. */
export function recordIn(checks: Tree): CaseRecord | undefined {
  const file = checks.get(RECORD_FILE);
  if (!file) return undefined;
  const label = `checks/${RECORD_FILE}, which \`bugwalk strengthen\` writes,`;
  const record = parsed.get(file) ?? validated(parseJson(file.bytes, label), label, CaseRecord);
  parsed.set(file, record);
  return record;
}
