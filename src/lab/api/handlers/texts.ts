import pLimit from 'p-limit';
import type { LabCalls } from '../../../contract/calls.ts';
import type { OpenLab } from '../lab.ts';
import { readEditableFile, writeEditableFile } from '../operations/editable-files.ts';

export function textCalls(lab: OpenLab) {
  // One call at a time, so that nothing comes between a write's check of the hash and the write itself.
  const inTurn = pLimit(1);
  return {
    readText: (what) => inTurn(() => readEditableFile(lab, what)),
    writeText: (what, text, seenHash) => inTurn(() => writeEditableFile(lab, what, text, seenHash)),
  } satisfies Partial<LabCalls>;
}
