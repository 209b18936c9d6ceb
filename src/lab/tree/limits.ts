const MiB = 1024 * 1024;

/** The most that the lab reads of what others hand it. docs/ states these figures. */
export const LIMITS = {
  /** Files in a host or an archive. */
  files: 100_000,
  /** One file of a host or an archive. */
  fileBytes: 100 * MiB,
  /** A host, or an archive packed or unpacked. */
  treeBytes: 512 * MiB,
  patchBytes: 16 * MiB,
  /** Files that one patch may touch. */
  patchFiles: 5_000,
  /** A host file or case file. */
  yamlBytes: 1 * MiB,
  /** A suite's report, or a certificate. */
  reportBytes: 64 * MiB,
};

export const inMiB = (bytes: number): string => `${Math.ceil(bytes / MiB)} MiB`;
