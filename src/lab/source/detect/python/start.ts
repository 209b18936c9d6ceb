import { posix } from 'node:path';
import { envFilesIn } from '../evidence/env-files.ts';
import { evidenceOf } from '../evidence/evidence.ts';
import { spelledOut } from '../evidence/steps.ts';
import { at, codeIn, fileText, portsIn, textOfAll } from '../files.ts';
import type { Project } from '../packages.ts';
import { frameworkOf, onLabPort } from '../servers.ts';
import { shellQuoted, shellStep, type ShellStep } from '../shell.ts';
import type { Start } from '../start.ts';
import type { PythonPlace } from './place.ts';

const INSTANCE =
  /^(\w+)(?:: *\w+)? *= *(?:\w+\.)?(?:Flask|FastAPI|Starlette|(?:create|make|get)_app(?:lication)?)\(/m;
const FACTORY = /^def ((?:create|make)_app)\(/m;
const LISTENS = /serve_forever\(|\brun_app\(|\b(?:app|uvicorn|bottle)\.run\(|\.listen\(/;

const modulesIn = ({ tree }: Project, dir: string) =>
  codeIn(tree, dir).filter((path) => path.endsWith('.py'));

/** The first module that matches, and `module:name` for the pattern's group. */
function firstMatch(
  project: Project,
  dir: string,
  pattern: RegExp,
): { path: string; target: string } | undefined {
  const textAt = (path: string) => fileText(project.tree, at(dir, path));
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
  const only = (step: ShellStep, port?: number): Start => {
    const server = onLabPort(step) ?? step;
    return { steps: [server], server, build: [], port, ports: [], notes: [] };
  };
  const stated = evidenceOf(tree)
    .starts.filter((command) => [dir, '.'].includes(command.dir))
    .flatMap((command) => spelledOut(project, command.script, command.dir).slice(-1))
    .map(({ words: [program = '', ...args] }) => run('-m', posix.basename(program), ...args))
    .filter((step) => frameworkOf(step) && /^(g|uv)unicorn$|^uvicorn$|^gunicorn$/.test(step.words[2] ?? ''))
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
    portsIn(fileText(tree, at(dir, plain.path)), /(?:\bport\s*=\s*|['"],\s*|listen\()(\d{4,5})\b/gi)[0];
  return [
    tree.has(at(dir, 'manage.py')) && only(run('manage.py', 'runserver', '--noreload', '"127.0.0.1:$PORT"')),
    ...stated.map((step) => only(step)),
    asgi && only(run('-m', 'uvicorn', shellQuoted(asgi.target), ...(instance ? [] : ['--factory']))),
    flask && only(run('-m', 'flask', '--app', shellQuoted(flask), 'run', '--no-reload')),
    plain && only(run(shellQuoted(plain.path)), /['"]PORT['"]/.test(code) ? undefined : literal),
  ].filter((start) => !!start);
}
