export interface RemovedHost {
  name: string;
  dir: string;
  /** Files in the workspace that the user or a model wrote, and that stay. */
  kept: string[];
  /** The known cases that cannot run until it is added again. */
  cases: string[];
}

/** What the terminal and the window say of it. */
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
