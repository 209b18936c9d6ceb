import { posix } from 'node:path';
import { envFilesIn } from '../evidence/env-files.ts';
import { readSetupEvidence } from '../evidence/evidence.ts';
import { expandScript } from '../evidence/steps.ts';
import { appCodePaths, fileText, joinPath, portsIn, textOfAll } from '../files.ts';
import type { Project } from '../packages.ts';
import { findFramework, onLabPort } from '../servers.ts';
import { shellQuoted, shellStep, type ShellStep } from '../shell.ts';
import type { Start } from '../start.ts';
import type { PythonPlace } from './place.ts';

const INSTANCE =
  /^(\w+)(?:: *\w+)? *= *(?:\w+\.)?(?:Flask|FastAPI|Starlette|(?:create|make|get)_app(?:lication)?)\(/m;
const FACTORY = /^def ((?:create|make)_app)\(/m;
const LISTENS = /serve_forever\(|\brun_app\(|\b(?:app|uvicorn|bottle)\.run\(|\.listen\(/;

const modulesIn = ({ tree }: Project, dir: string) =>
  appCodePaths(tree, dir).filter((path) => path.endsWith('.py'));

/** The first module that matches, and `module:name` for the pattern's group. */
function firstMatch(
  project: Project,
  dir: string,
  pattern: RegExp,
): { path: string; target: string } | undefined {
  const textAt = (path: string) => fileText(project.tree, joinPath(dir, path));
  const path = modulesIn(project, dir).find((each) => pattern.test(textAt(each)));
  const module = path?.replace(/^src\/|(\/__init__)?\.py$/g, '').replaceAll('/', '.');
  return path ? { path, target: `${module}:${pattern.exec(textAt(path))?.[1]}` } : undefined;
}

export function flaskApp(project: Project, { dir }: PythonPlace): string | undefined {
  if (!/Flask\(/.test(textOfAll(project.tree, dir, modulesIn(project, dir)))) return undefined;
  const stated = envFilesIn(project.tree, [dir]).find(({ values }) => values.FLASK_APP)?.values.FLASK_APP;
  return stated ?? (firstMatch(project, dir, INSTANCE) ?? firstMatch(project, dir, FACTORY))?.target;
}

/** The ways in which a Python app may start, the likeliest first. */
export function pythonStarts(project: Project, place: PythonPlace): Start[] {
  const { tree } = project;
  const { dir, python, dependencies } = place;
  const run = (...words: string[]) => shellStep(dir, [python, ...words]);
  const asStart = (step: ShellStep, port?: number): Start => {
    const server = onLabPort(step) ?? step;
    return { steps: [server], server, build: [], port, ports: [], notes: [] };
  };
  const stated = readSetupEvidence(tree)
    .starts.filter((command) => [dir, '.'].includes(command.dir))
    .flatMap((command) => expandScript(project, command.script, command.dir).slice(-1))
    .map(({ words: [program = '', ...args] }) => run('-m', posix.basename(program), ...args))
    .filter((step) => findFramework(step) && /^(uvicorn|gunicorn)$/.test(step.words[2] ?? ''))
    .filter(
      (step) =>
        dependencies.includes(step.words[2] ?? '') && !step.words.some((word) => /\$(?!\{?PORT)/.test(word)),
    );

  const code = textOfAll(tree, dir, modulesIn(project, dir));
  const instance = firstMatch(project, dir, INSTANCE);
  const asgi = /\b(FastAPI|Starlette)\(/.test(code) && (instance ?? firstMatch(project, dir, FACTORY));
  const flask = flaskApp(project, place);
  const plain = firstMatch(project, dir, LISTENS);
  const literal =
    plain &&
    portsIn(fileText(tree, joinPath(dir, plain.path)), /(?:\bport\s*=\s*|['"],\s*|listen\()(\d{4,5})\b/gi)[0];
  return [
    tree.has(joinPath(dir, 'manage.py')) &&
      asStart(run('manage.py', 'runserver', '--noreload', '"127.0.0.1:$PORT"')),
    ...stated.map((step) => asStart(step)),
    asgi && asStart(run('-m', 'uvicorn', shellQuoted(asgi.target), ...(instance ? [] : ['--factory']))),
    flask && asStart(run('-m', 'flask', '--app', shellQuoted(flask), 'run', '--no-reload')),
    plain && asStart(run(shellQuoted(plain.path)), /['"]PORT['"]/.test(code) ? undefined : literal),
  ].filter((start) => !!start);
}
