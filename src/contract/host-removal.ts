export interface RemovedHost {
  name: string;
  dir: string;
  /** Files in the workspace that were not deleted, because the user or a model wrote them. */
  kept: string[];
  /** The known cases that cannot run until the host is added again. */
  cases: string[];
}

/** Describes a removal, for both the terminal and the screens. */
export function removalLines(
  { name, dir, kept, cases }: RemovedHost,
  shown = (path: string) => path,
): string[] {
  const listed = (heading: string, paths: string[]) =>
    paths.length ? [heading, ...paths.map((path) => `  ${shown(path)}`)] : [];
  return [
    `Removed ${name}. Nothing in ${shown(dir)} was changed.`,
    ...listed('These hold edits of its host file, and were kept:', kept),
    ...listed('These cases need it, and cannot run until it is added again:', cases),
  ];
}
