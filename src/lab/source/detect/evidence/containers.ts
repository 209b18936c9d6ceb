import { posix } from 'node:path';
import { z } from 'zod';
import type { Tree } from '../../../core/index.ts';
import { captures, depthOf, fileText, pathsIn } from '../files.ts';
import { shellQuoted } from '../shell.ts';
import type { PartialEvidence } from './types.ts';
import { lenientText, readYaml, texts, valuesOf, variables } from './yaml.ts';

const COMPOSE = /(^|\/)(docker-)?compose([.-][\w.-]+)?\.ya?ml$/;
const DOCKERFILE = /(^|\/)Dockerfile(\.(dev|development|local))?$/;
const NOT_LOCAL = /prod|staging|deploy|traefik|(^|\/)(docs?|examples?)\//;
const HEALTH_URL = /(?:localhost|127\.0\.0\.1)(?::[\w${}]+)?(\/[\w/.-]*)/g;

/** Docker's exec form, a list of words, as a command line. */
const execLine = z.array(z.string()).transform((words) => words.map(shellQuoted).join(' '));

const Compose = z.object({
  services: valuesOf(
    z.object({
      image: lenientText,
      build: z.unknown().optional(),
      depends_on: z.unknown().optional(),
      environment: variables,
      command: z.union([z.string(), execLine]).catch(''),
      healthcheck: z.object({ test: texts }).catch({ test: [] }),
    }),
  ),
});

function compose(tree: Tree, origin: string): PartialEvidence {
  const services = readYaml(tree, origin, Compose)?.services ?? [];
  const own = services.filter((service) => service.build);
  return {
    images: services.flatMap((service) => service.image || []),
    env: own.map((service) => service.environment),
    commands: own.map(({ command }) => ({ origin, dir: posix.dirname(origin), script: command, env: {} })),
    healthPaths: services
      .filter((service) => service.build ?? service.depends_on)
      .flatMap(({ healthcheck }) => captures(healthcheck.test.join(' '), HEALTH_URL)),
  };
}

function dockerfile(tree: Tree, origin: string): PartialEvidence {
  const lines = fileText(tree, origin).replace(/\\\n/g, ' ');
  const argumentsOf = (instruction: string) =>
    captures(lines, new RegExp(`^[ \\t]*${instruction}[ \\t]+(?:--\\S+[ \\t]+)*(.*)`, 'gim'));
  const commandsOf = (scripts: string[]) =>
    scripts.map((script) => ({ origin, dir: posix.dirname(origin), script: shellForm(script), env: {} }));
  const starts = commandsOf([...argumentsOf('CMD').slice(-1), ...argumentsOf('ENTRYPOINT').slice(-1)]);
  return {
    images: argumentsOf('FROM'),
    commands: [...commandsOf(argumentsOf('RUN')), ...starts],
    starts,
    healthPaths: captures(argumentsOf('HEALTHCHECK').join(' '), HEALTH_URL),
  };
}

function shellForm(script: string): string {
  try {
    return execLine.parse(JSON.parse(script));
  } catch {
    return script;
  }
}

export function containerEvidence(tree: Tree): PartialEvidence[] {
  const paths = pathsIn(tree, '.').filter((path) => depthOf(path) <= 3 && !NOT_LOCAL.test(path));
  return [
    ...paths.filter((path) => COMPOSE.test(path)).map((path) => compose(tree, path)),
    ...paths.filter((path) => DOCKERFILE.test(path)).map((path) => dockerfile(tree, path)),
  ];
}
