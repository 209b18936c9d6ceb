// Decides which versions of Node and Python fit a host, and which may substitute when none that fits is available.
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
  /** Picks one of the lines that fit a range. */
  preferred(fitting: number[]): number | undefined;
}

const DEFAULT_NODE_LINE = 22;
const DEFAULT_PYTHON_LINE = 12;
/** Newer releases usually run older code, so only older substitutes are limited. */
const MAX_LINES_DOWN = 4;

export const NODE: Language = {
  name: 'node',
  title: 'Node',
  lineName: String,
  lineOf: (version) => semver.major(version),
  /**
   * The lowest even major, because only those get long-term support. A range with no lower bound gets the default, if
   * that fits.
   */
  preferred(fitting) {
    const even = fitting.filter((major) => major > 0 && major % 2 === 0);
    const usual = fitting[0] === 0 ? even.findLast((major) => major <= DEFAULT_NODE_LINE) : undefined;
    return usual ?? even[0] ?? fitting[0];
  },
};

export const PYTHON: Language = {
  name: 'python',
  title: 'Python',
  lineName: (line) => `3.${line}`,
  lineOf: (version) => semver.minor(version),
  preferred: (fitting) => fitting.findLast((minor) => minor <= DEFAULT_PYTHON_LINE) ?? fitting[0],
};

export const linesIn = (language: Language, range: string): number[] =>
  [...Array(200).keys()].filter((line) => semver.intersects(range, language.lineName(line)));

/** Returns the line to install for a range, or undefined if the range is invalid or no line fits it. */
export const lineFor = (language: Language, range: string): number | undefined =>
  semver.validRange(range) ? language.preferred(linesIn(language, range)) : undefined;

/** Returns the lines that may be used for a range, best first: the preferred line, then newer ones, then older ones. */
export function linesNear(language: Language, range: string): number[] {
  const preferred = lineFor(language, range);
  if (preferred === undefined) return [];
  const lowest = Math.max(0, (linesIn(language, range)[0] ?? preferred) - MAX_LINES_DOWN);
  const lines = [...Array(200).keys()];
  return [...lines.slice(preferred), ...lines.slice(lowest, preferred).reverse()];
}

export const substituteVersionNote = ({ title }: Language, range: string, version: string): string =>
  `${title} ${range} cannot be had here, so copies run on the nearest that can: ${title} ${version}.`;

/**
 * Returns a note for each of an image's runtimes that substitutes for the version that the host wants. Throws if one is
 * too old to substitute.
 */
export function checkImageVersions(
  file: HostFile,
  versions: Record<string, string | undefined>,
  image: string,
): string[] {
  return [NODE, PYTHON].flatMap((language) => {
    const [range, version = '0.0.0'] = [file[language.name], versions[language.name]];
    if (!range || semver.satisfies(version, range)) return [];
    if (linesNear(language, range).includes(language.lineOf(version)))
      return [substituteVersionNote(language, range, version)];
    throw new MachineError(
      `This host needs ${language.title} ${range}, and ${image} has ${version}. Give another as \`image\` in the host file.`,
    );
  });
}
