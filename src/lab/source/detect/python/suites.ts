import {
  captures,
  fileText,
  joinPath,
  NON_APP_FOLDER,
  pathsIn,
  relative,
  textMatching,
  textOfAll,
} from '../files.ts';
import type { Project } from '../packages.ts';
import { shellQuoted, shellStep, stepLine } from '../shell.ts';
import type { FoundSuite } from '../suites.ts';
import type { PythonPlace } from './place.ts';

export const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/;
const RUNS_TESTS = /\b(pytest|py\.test|unittest|nosetests)\b|manage\.py test\b/;
const CALLS_SERVER =
  /BASE_URL|\b(requests|httpx)\.(get|post|Session|Client)\(|urlopen|http\.client|selenium|playwright/;

export function pythonSuites({ tree }: Project, { dir, python, dependencies }: PythonPlace): FoundSuite[] {
  const testsBelow = (folder: string) =>
    pathsIn(tree, folder).filter((path) => TEST_FILE.test(path) && !NON_APP_FOLDER.test(path));
  // An app in src/ or backend/ may have tests at the top too.
  const above = dir === '.' ? [] : ['tests', 'test'].filter((folder) => testsBelow(folder).length > 0);
  const outside = above.map((folder) => relative(dir, folder));
  const tests = [
    ...testsBelow(dir),
    ...above.flatMap((folder) => testsBelow(folder).map((path) => relative(dir, joinPath(folder, path)))),
  ];
  const text = textOfAll(tree, dir, tests);
  if (!/def test/.test(text)) return [];
  const config = textMatching(tree, dir, /^(pytest\.ini|pyproject\.toml|setup\.cfg|tox\.ini)$/);
  const manage = fileText(tree, joinPath(dir, 'manage.py'));
  const usesPytest =
    dependencies.includes('pytest-django') ||
    outside.length > 0 ||
    /^((import|from) pytest\b|(async )?def test_)/m.test(text);
  const [name, words] =
    tree.has(joinPath(dir, 'manage.py')) && !usesPytest
      ? ['django', [python, '"$UNITTEST_JUNIT"', 'manage.py', 'test', '--noinput']]
      : [
          'pytest',
          [
            python,
            '-m',
            'pytest',
            ...pytestOptions(config, manage, tests),
            ...(outside.length > 0 ? ['.', ...outside] : []),
          ],
        ];
  return [
    {
      name,
      runner: 'junit',
      dir,
      steps: [shellStep(dir, words)],
      build: [],
      servers: [],
      ports: [],
      inProcess: !CALLS_SERVER.test(text),
      isRunBy: (step) => RUNS_TESTS.test(stepLine(step)) && !step.words.includes('install'),
    },
  ];
}

function pytestOptions(config: string, manage: string, tests: string[]): string[] {
  const settings = /DJANGO_SETTINGS_MODULE['"],\s*['"]([\w.]+)/.exec(manage)?.[1];
  const options = captures(config, /^addopts\s*=((?:.|\n[ \t])*)/gm).join(' ');
  const lacks = (setting: string) => !config.includes(setting);
  return [
    '--junitxml="$REPORT_FILE"',
    // Otherwise one file that does not load keeps all others from running.
    '--continue-on-collection-errors',
    ...(/[\s"'](-x|--exitfirst|--maxfail)\b/.test(options) ? ['--maxfail=0'] : []),
    ...(options.includes('--reruns') ? ['--reruns=0'] : []),
    ...(options.includes('--cov') ? ['--no-cov'] : []),
    ...(settings && lacks('DJANGO_SETTINGS_MODULE') && lacks('--ds') ? [`--ds=${settings}`] : []),
    ...(tests.some((path) => /(^|\/)tests\.py$/.test(path)) && lacks('python_files')
      ? ['-o', shellQuoted('python_files=tests.py test_*.py *_test.py')]
      : []),
  ];
}
