import { MAX_YAML_BYTES } from '../util/data.ts';

const MiB = 1024 * 1024;

/** Limits on untrusted input. The docs state these figures. */
export const LIMITS = {
  /** Files in a host or an archive. */
  files: 100_000,
  /** One file of a host or an archive. */
  fileBytes: 100 * MiB,
  /** A host, or an archive packed or unpacked. */
  treeBytes: 512 * MiB,
  /** A path in an archive or a patch, and one part of it. */
  pathBytes: 4096,
  nameBytes: 255,
  patchBytes: 16 * MiB,
  /** Files that one patch may touch. */
  patchFiles: 5_000,
  /**
   * A fix's whole patch, including what grading leaves out, such as lock files. The two limits above apply to the rest.
   */
  handedInBytes: 256 * MiB,
  handedInFiles: 250_000,
  /** Lines of a file that a patch changes as text. */
  patchedLines: 2_000_000,
  /** Reading and applying a patch, and a tenth of a second more for each file. */
  patchSeconds: 60,
  /** A host file or case file. */
  yamlBytes: MAX_YAML_BYTES,
  /** A suite's report, or a certificate. */
  reportBytes: 64 * MiB,
  /** Processor time for a suite's report. */
  reportSeconds: 60,
  /** Processor time for a host's globs or a folder's .gitignore files, on all of its paths. */
  globSeconds: 30,
  /** Processor time for the rules that read a pasted report. */
  pastedSeconds: 10,
};

export const inMiB = (bytes: number): string => `${Math.ceil(bytes / MiB)} MiB`;
