import { posix } from 'node:path';
import type { HostFile } from '../../../../contract/host.ts';
import type { SeenStep } from '../evidence/steps.ts';
import type { Variables } from '../evidence/types.ts';
import { depthOf, joinPath, NON_APP_FOLDER, pathsIn, relative, textMatching } from '../files.ts';
import type { Project } from '../packages.ts';
import { shellStep, stepLine, type ShellStep } from '../shell.ts';
import type { Start } from '../start.ts';
import type { FoundSuite } from '../suites.ts';
import { pythonInstall } from './install.ts';
import { withInterpreter, type PythonPlace } from './place.ts';
import { readRequirements, requirementName } from './requirements.ts';
import { flaskApp, pythonStarts } from './start.ts';
import { pythonSuites, TEST_FILE } from './suites.ts';

export interface PythonApp extends PythonPlace {
  install?: string;
  tools?: HostFile['python_tools'];
  env: Variables;
  /** What `flask --app` takes, if it is a Flask app. */
  flaskApp?: string;
  build: ShellStep[];
  starts: Start[];
  suites: FoundSuite[];
}

const MARKER =
  /(^|\/)(requirements\.txt|pyproject\.toml|Pipfile|setup\.py|manage\.py|(app|main|server)\.py)$/;
const BUILDS = /manage\.py (collectstatic|compilemessages|compress)\b|\bpybabel compile\b/;

export function pythonApp(project: Project, seen: SeenStep[]): PythonApp | undefined {
  const { tree, notes, adjustments } = project;
  const dir = findAppFolder(project);
  if (dir === undefined) return undefined;
  // The requirements may lie above a Django project, or inside the app's package.
  const places = [dir, posix.dirname(dir), '.', 'app', 'src'];
  const requirementsDir = places.find((place) => readRequirements(tree, place).args.length > 0) ?? dir;
  const requirements = readRequirements(tree, requirementsDir);
  const hasInstall = requirements.args.length > 0;
  const python = hasInstall ? joinPath(relative(dir, '.'), '.venv/bin/python') : 'python3';
  const place = { dir, python, dependencies: requirements.lines.map(requirementName) };

  const starts = pythonStarts(project, place);
  const suites = pythonSuites(project, place);
  const commands = [...starts.slice(0, 1), ...suites].flatMap(({ steps }) => steps.map(stepLine)).join(' ');
  const needed = [
    ...['pytest', 'uvicorn'].filter((name) => commands.includes(`-m ${name} `)),
    ...(commands.includes('-m pytest ') && tree.has(joinPath(dir, 'manage.py')) ? ['pytest-django'] : []),
  ].filter((name) => !place.dependencies.includes(name));
  if (!hasInstall && needed.length > 0)
    notes.push(`The app lists no requirements, so python3 itself must have ${needed.join(' and ')}.`);

  const hasSrc = pathsIn(tree, joinPath(dir, 'src')).some((path) => path.endsWith('.py'));
  return {
    ...place,
    ...(hasInstall &&
      pythonInstall(project, requirementsDir, requirements, [
        ...needed,
        ...(adjustments.pythonPackages ?? []),
      ])),
    // The project is not installed, and its scripts must still find its packages.
    env: { PYTHONPATH: hasSrc ? 'src:.' : '.' },
    flaskApp: flaskApp(project, place),
    build: pythonBuildSteps(project, place, seen),
    starts,
    suites,
  };
}

/** The nearest folder that has its own Python code. The root of a uv workspace has none; its members do. */
function findAppFolder({ tree }: Project): string | undefined {
  const all = pathsIn(tree, '.').filter((path) => !NON_APP_FOLDER.test(path));
  if (!all.some((path) => path.endsWith('.py'))) return undefined;
  const isWorkspace = /^\[tool\.uv\.workspace\]/m.test(textMatching(tree, '.', /^pyproject\.toml$/));
  const markers = all.filter(
    (path) => MARKER.test(path) && depthOf(path) <= (path.endsWith('/manage.py') ? 3 : 2),
  );
  const marker =
    markers.find((path) => path.endsWith('manage.py')) ??
    markers.find((path) => !isWorkspace || depthOf(path) > 1) ??
    markers[0];
  if (!marker) return all.some((path) => TEST_FILE.test(path)) ? '.' : undefined;
  const isPackage =
    tree.has(joinPath(posix.dirname(marker), '__init__.py')) || /^(src|app)\/(?!manage)\w+\.py$/.test(marker);
  return isPackage ? '.' : posix.dirname(marker);
}

/** The steps that build static files and translations, if the evidence has them or the settings need them. */
function pythonBuildSteps({ tree, adjustments }: Project, place: PythonPlace, seen: SeenStep[]): ShellStep[] {
  const stated = seen.flatMap(({ step }) =>
    BUILDS.test(stepLine(step)) ? withInterpreter(tree, place, step) : [],
  );
  const needsManifest =
    adjustments.build ?? /ManifestStaticFiles/.test(textMatching(tree, place.dir, /settings.*\.py$/));
  const collects = stated.some((step) => step.words.includes('collectstatic'));
  const collect = shellStep(place.dir, [place.python, 'manage.py', 'collectstatic', '--noinput']);
  const steps =
    needsManifest && !collects && tree.has(joinPath(place.dir, 'manage.py')) ? [...stated, collect] : stated;
  return [...new Map(steps.map((step) => [step.words.slice(0, 3).join(' '), step])).values()];
}
