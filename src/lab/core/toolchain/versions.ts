// Which versions of Node and Python fit a host, and which may stand in when none that fits can be had.
import semver from 'semver';
import type { HostFile } from '../../../contract/host.ts';
import { MachineError } from '../util/errors.ts';

/** How a language numbers its release lines: Node's 22 and Python's 3.12 are lines 22 and 12. */
export interface Language {
  /** The host file's key, and the name under which the version is recorded. */
  name: 'node' | 'python';
  title: string;
  /** A line as people write it, which is also the range of its versions. */
  lineName(line: number): string;
  lineOf(version: string): number;
  /** The line to take, of those that fit a range. */
  preferred(fitting: number[]): number | undefined;
}

const USUAL_NODE = 22;
const USUAL_PYTHON = 12;
/** Newer releases mostly run older code, so only the way down has a limit. */
const MOST_LINES_DOWN = 4;

export const NODE: Language = {
  name: 'node',
  title: 'Node',
  lineName: String,
  lineOf: (version) => semver.major(version),
  /** The lowest even major, since only those get long support. A range with no lower end starts at the usual one. */
  preferred(fitting) {
    const even = fitting.filter((major) => major > 0 && major % 2 === 0);
    const usual = fitting[0] === 0 ? even.findLast((major) => major <= USUAL_NODE) : undefined;
    return usual ?? even[0] ?? fitting[0];
  },
};

export const PYTHON: Language = {
  name: 'python',
  title: 'Python',
  lineName: (line) => `3.${line}`,
  lineOf: (version) => semver.minor(version),
  preferred: (fitting) => fitting.findLast((minor) => minor <= USUAL_PYTHON) ?? fitting[0],
};

export const linesIn = (language: Language, range: string): number[] =>
  [...Array(200).keys()].filter((line) => semver.intersects(range, language.lineName(line)));

/** The line to get for a range. There is none if the range is no range, or if nothing could fit it. */
export const lineFor = (language: Language, range: string): number | undefined =>
  semver.validRange(range) ? language.preferred(linesIn(language, range)) : undefined;

/** The lines that may stand in for a range, nearest first: its own, those above, then those below. */
export function linesNear(language: Language, range: string): number[] {
  const own = lineFor(language, range);
  if (own === undefined) return [];
  const lowest = Math.max(0, (linesIn(language, range)[0] ?? own) - MOST_LINES_DOWN);
  const lines = [...Array(200).keys()];
  return [...lines.slice(own), ...lines.slice(lowest, own).reverse()];
}

export const standInNote = ({ title }: Language, range: string, version: string): string =>
  `${title} ${range} cannot be had here, so copies run on the nearest that can: ${title} ${version}.`;

/** A note for each runtime of an image that stands in for the host's. Throws if one is too far off to. */
export function checkImageVersions(
  file: HostFile,
  versions: Record<string, string | undefined>,
  image: string,
): string[] {
  return [NODE, PYTHON].flatMap((language) => {
    const [range, version = '0.0.0'] = [file[language.name], versions[language.name]];
    if (!range || semver.satisfies(version, range)) return [];
    if (linesNear(language, range).includes(language.lineOf(version)))
      return [standInNote(language, range, version)];
    throw new MachineError(
      `This host needs ${language.title} ${range}, and ${image} has ${version}. Give another as \`image\` in the host file.`,
    );
  });
}
