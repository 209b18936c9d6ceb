import { z } from 'zod';
import type { Tree } from '../../../core/index.ts';
import { joinPath, pathsIn } from '../files.ts';
import type { PartialEvidence } from './types.ts';
import { lenientList, lenientText, readYaml, texts, valuesOf, variables } from './yaml.ts';

/** A job that runs none of these deploys or publishes, and so has production settings. */
const RUNS_TESTS = /(\b|py|vi)tests?\b|\b(jest|mocha|tox|nox|e2e|coverage)\b/;

const image = z.union([
  z.string(),
  z.object({ image: z.string() }).transform((each) => each.image),
  z.object({ name: z.string() }).transform((each) => each.name),
]);
const defaultFolder = z
  .object({ run: z.object({ 'working-directory': z.string() }) })
  .transform(({ run }) => run['working-directory'])
  .catch('');

const GitHub = z.object({
  env: variables,
  defaults: defaultFolder,
  jobs: valuesOf(
    z.object({
      env: variables,
      defaults: defaultFolder,
      container: lenientList(image),
      services: valuesOf(image),
      strategy: z.object({ matrix: z.record(z.string(), texts) }).catch({ matrix: {} }),
      steps: lenientList(
        z.object({
          run: lenientText,
          uses: lenientText,
          with: z.record(z.string(), lenientText).catch({}),
          env: variables,
          'working-directory': lenientText,
        }),
      ),
    }),
  ),
});

function gitHub(tree: Tree, origin: string): PartialEvidence[] {
  const workflow = readYaml(tree, origin, GitHub);
  return (workflow?.jobs ?? []).map((job) => {
    const versions = (input: string) =>
      job.steps.flatMap((step) => {
        const given = step.with[input] ?? '';
        const key = /matrix\.([\w-]+)/.exec(given)?.[1];
        return key ? (job.strategy.matrix[key] ?? []) : given || [];
      });
    return {
      commands: job.steps
        .filter((step) => step.run)
        .map((step) => ({
          origin,
          dir: joinPath(step['working-directory'] || job.defaults || workflow?.defaults || '.'),
          script: step.run,
          env: { ...workflow?.env, ...job.env, ...step.env },
        })),
      // An action such as `supercharge/mongodb-github-action` stands in for a service.
      images: [...job.container, ...job.services, ...job.steps.flatMap((step) => step.uses || [])],
      node: versions('node-version'),
      python: versions('python-version'),
    };
  });
}

const Travis = z.object({
  node_js: texts,
  python: texts,
  services: texts,
  env: z.union([
    z.object({ global: z.array(z.unknown()) }).transform((env) => variables.parse(env.global)),
    variables,
  ]),
  before_script: texts,
  script: texts,
});

function travis(tree: Tree, origin: string): PartialEvidence[] {
  const file = readYaml(tree, origin, Travis);
  if (!file) return [];
  const { env, services: images, node_js: node, python } = file;
  const scripts = [...file.before_script, ...file.script];
  return [{ commands: scripts.map((script) => ({ origin, dir: '.', script, env })), images, node, python }];
}

const GitLabJob = z.object({
  image: lenientList(image),
  services: lenientList(image),
  variables,
  before_script: texts,
  script: texts,
});

function gitLab(tree: Tree, origin: string): PartialEvidence[] {
  const shared = readYaml(tree, origin, GitLabJob);
  return (readYaml(tree, origin, valuesOf(GitLabJob)) ?? []).map((job) => ({
    commands: [
      {
        origin,
        dir: '.',
        script: [...job.before_script, ...job.script].join('\n'),
        env: { ...shared?.variables, ...job.variables },
      },
    ],
    images: [shared?.image ?? [], shared?.services ?? [], job.image, job.services].flat(),
  }));
}

const circleRun = z.union([z.string(), z.object({ command: z.string() }).transform((run) => run.command)]);
const Circle = z.object({
  jobs: valuesOf(
    z.object({
      docker: lenientList(z.object({ image: z.string(), environment: variables })),
      environment: variables,
      steps: lenientList(z.object({ run: circleRun })),
    }),
  ),
});

const circle = (tree: Tree, origin: string): PartialEvidence[] =>
  (readYaml(tree, origin, Circle)?.jobs ?? []).map(({ docker, environment, steps }) => ({
    commands: steps.map(({ run }) => ({
      origin,
      dir: '.',
      script: run,
      env: { ...docker[0]?.environment, ...environment },
    })),
    images: docker.map((each) => each.image),
  }));

const READERS: [RegExp, typeof gitHub][] = [
  [/^\.github\/workflows\/[^/]+\.ya?ml$/, gitHub],
  [/^\.travis\.yml$/, travis],
  [/^\.gitlab-ci\.yml$/, gitLab],
  [/^\.circleci\/config\.yml$/, circle],
];

/** The CI jobs that run tests. */
export const ciEvidence = (tree: Tree): PartialEvidence[] =>
  READERS.flatMap(([name, read]) =>
    pathsIn(tree, '.')
      .filter((path) => name.test(path))
      .flatMap((path) => read(tree, path)),
  ).filter((job) => job.commands?.some(({ script }) => RUNS_TESTS.test(script)));
