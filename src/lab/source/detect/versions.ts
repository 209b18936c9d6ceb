// The versions of Node and Python that the app runs on, as semver ranges.
import semver from 'semver';
import { readSetupEvidence } from './evidence/evidence.ts';
import { fileText, joinPath, unique } from './files.ts';
import { packageAt, type Project } from './packages.ts';
import { pyProject } from './python/requirements.ts';

const LTS_NAMES = ['fermium', 'gallium', 'hydrogen', 'iron', 'jod', 'krypton'];
/** A CI file that names an older Node is probably outdated. That version is tried only after a failure. */
const OLDEST_USUAL_NODE = 20;

const firstWord = ({ tree }: Project, path: string) => /^\s*([^#\s]+)/m.exec(fileText(tree, path))?.[1];
const toolVersion = ({ tree }: Project, dir: string, tool: string) =>
  new RegExp(`^${tool}[ \\t]+(\\S+)`, 'm').exec(fileText(tree, joinPath(dir, '.tool-versions')))?.[1];

/** The majors of Node that the app's CI and images use. */
export const testedNodes = ({ tree }: Pick<Project, 'tree'>): string[] =>
  unique(readSetupEvidence(tree).node.flatMap((version) => /^v?(\d+)/.exec(version)?.[1] ?? []));

/** The minors of Python that the app's CI and images use, the oldest first. */
export const testedPythons = ({ tree }: Pick<Project, 'tree'>): string[] =>
  unique(readSetupEvidence(tree).python.flatMap((version) => /^3\.\d+/.exec(version)?.[0] ?? [])).sort(
    (a, b) => Number(a.slice(2)) - Number(b.slice(2)),
  );

export function detectNodeRange(project: Project, dir: string): string | undefined {
  const places = [dir, '.'];
  const pinned = places
    .flatMap((place) => [
      firstWord(project, joinPath(place, '.nvmrc')),
      firstWord(project, joinPath(place, '.node-version')),
      toolVersion(project, place, 'node(?:js)?'),
      packageAt(project, place)?.volta.node,
    ])
    .map(toNodeRange)
    .find(Boolean);
  const engines = places.map((place) => toNodeRange(packageAt(project, place)?.engines.node)).find(Boolean);
  if (!pinned) {
    const tested = testedNodes(project).filter(
      (major) => Number(major) >= OLDEST_USUAL_NODE && semver.subset(major, engines ?? '*'),
    );
    return tested.join(' || ') || engines;
  }
  if (!engines || semver.subset(pinned, engines) || !semver.intersects(pinned, engines)) return pinned;
  return engines.includes('||') || engines.includes(' - ') ? pinned : `${pinned} ${engines}`;
}

/** An exact version also admits later ones of its major, since few machines can get every patch release. */
function toNodeRange(stated = ''): string | undefined {
  const lts = LTS_NAMES.indexOf(stated.toLowerCase().replace('lts/', ''));
  if (lts >= 0) return String(14 + 2 * lts);
  const range = stated.trim().replace(/^v/, '');
  if (/^\d+\.\d+(\.\d+)?$/.test(range)) return semver.validRange(range) ? `^${range}` : undefined;
  return /\d/.test(range) && semver.validRange(range) ? range : undefined;
}

export function detectPythonRange(project: Project, dir: string): string | undefined {
  const pinned = [dir, '.']
    .flatMap((place) => [
      firstWord(project, joinPath(place, '.python-version')),
      firstWord(project, joinPath(place, 'runtime.txt')),
      toolVersion(project, place, 'python'),
      /^python_version\s*=.*/m.exec(fileText(project.tree, joinPath(place, 'Pipfile')))?.[0],
    ])
    .map((version) => /\b3\.\d+/.exec(version ?? '')?.[0])
    .find(Boolean);
  const file = pyProject(project.tree, dir);
  const poetry = file.tool?.poetry?.dependencies.python;
  // Converts a PEP 440 range to semver.
  const required = (file.project?.['requires-python'] || (typeof poetry === 'string' ? poetry : ''))
    .replace(/!=\s*[\d.*]+/g, '')
    .replace(/~=\s*(\d+\.\d+\.)/g, '~$1')
    .replaceAll('~=', '^')
    .replace(/==|,/g, ' ')
    .trim()
    .replace(/\s+/g, ' ');
  const tested = testedPythons(project);
  const range = tested.length > 1 ? `>=${tested[0]} <=${tested.at(-1)}` : tested[0];
  return pinned ?? (required && semver.validRange(required) ? required : range);
}
