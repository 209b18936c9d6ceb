import type { LabCalls } from '../../../contract/calls.ts';
import { newCase, stemFor } from '../../source/index.ts';
import type { OpenLab } from '../lab.ts';
import {
  captureCaseEdit,
  copyCaseForEditing,
  createCaseScratch,
  listCaseFiles,
  removeCaseFile,
} from '../operations/case-files.ts';

export const authoringCalls = (lab: OpenLab) =>
  ({
    newCase: async ({ host, name }) => (await newCase(lab, host, undefined, stemFor(lab, name))).dir,
    copyCase: (reference) => copyCaseForEditing(lab, reference),
    listCaseFiles: (reference) => listCaseFiles(lab, reference),
    removeCaseFile: (reference, path) => removeCaseFile(lab, reference, path),
    makeScratch: (reference) => createCaseScratch(lab, reference),
    capture: (reference, as) => captureCaseEdit(lab, reference, as),
  }) satisfies Partial<LabCalls>;
