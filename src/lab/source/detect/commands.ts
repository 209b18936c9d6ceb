// Writes the host file's commands, each with the variables that only that command gets.
import type { Suite } from '../../../contract/host.ts';
import { suiteKey } from './adjustments.ts';
import type { Detected } from './detected.ts';
import { extraVariables, type EnvContext } from './env.ts';
import { seenVariables } from './evidence/steps.ts';
import type { Variables } from './evidence/types.ts';
import { testPaths, textOfAll } from './files.ts';
import type { Layout } from './layout.ts';
import { findFramework } from './servers.ts';
import { joinSteps, shellQuoted, shellStep, stepLine, type ShellStep } from './shell.ts';
import { permissiveSettings } from './start-env.ts';

type SetUp = Record<'build' | 'migrate' | 'seed', ShellStep[]>;
type Commands = Pick<Detected['draft'], keyof SetUp | 'start' | 'suite'>;

/** Quotes an assignment so that the shell still expands the lab's variables in it. */
const assignment = ([name, value]: [string, string]) =>
  `${name}=${/\$\w/.test(value) ? `"${value.replace(/["`\\]|\$(?!\w)/g, '\\$&')}"` : shellQuoted(value)}`;

/** Adds variables to each step. A step's own assignments win. The shell allows no assignment before a loop. */
const withVariables = (steps: ShellStep[], env: Variables): ShellStep[] =>
  steps.map((step) => {
    if (/^for /.test(step.words[0] ?? '')) return step;
    const own = (name: string) => step.env.some((word) => word.startsWith(`${name}=`));
    const added = Object.entries(env).filter(([name]) => !own(name));
    return { ...step, env: [...added.map(assignment), ...step.env] };
  });

export function detectCommands(context: EnvContext, layout: Layout, env: Variables, setUp: SetUp): Commands {
  const { project, files } = context;
  const { adjustments, tree } = project;
  const { dir, start, seen } = layout;
  const withEvidenceVariables = (steps: ShellStep[]) =>
    steps.flatMap((step) => {
      const ending = step.words.slice(1).join(' ');
      const given = seenVariables(seen, (other) => !!ending && other.words.slice(1).join(' ') === ending);
      const forTests = given.NODE_ENV === 'test';
      return withVariables([step], forTests ? {} : extraVariables(context, env, given));
    });

  // Under `env`, NODE_ENV would reach the install, the build and the tests as well.
  const isDevelopment = files.some(
    ({ kind, values }) => kind === 'example' && values.NODE_ENV === 'development',
  );
  const runEnv = {
    ...(isDevelopment && start && !findFramework(start.server) && { NODE_ENV: 'development' }),
    ...adjustments.runEnv,
  };
  const testsRateLimit = layout.suites.some(
    (suite) => !suite.inProcess && /\b429\b/.test(textOfAll(tree, suite.dir, testPaths(tree, suite.dir))),
  );
  const migrate = [
    ...withVariables(withEvidenceVariables(setUp.migrate), runEnv),
    ...(adjustments.migrateForTests
      ? withVariables(setUp.migrate, { ...testVariables(context, env), NODE_ENV: 'test' })
      : []),
  ];
  const seed = setUp.seed.filter((step) => !setUp.migrate.some((done) => stepLine(done) === stepLine(step)));
  const before = (adjustments.beforeBuild ?? []).map((line) => shellStep(dir, [line]));
  const startEnv = { ...(!testsRateLimit && permissiveSettings(context)), ...runEnv };
  return {
    build: joinSteps([...before, ...setUp.build], dir),
    migrate: joinSteps(migrate, dir),
    seed: joinSteps(withVariables(withEvidenceVariables(seed), runEnv), dir),
    start: joinSteps(withVariables(start?.steps ?? [], startEnv), dir),
    suite: suiteEntries(context, layout, env),
  };
}

/** The app's own test settings, where `env` would override them or the app has them only as an example. */
const testVariables = (context: EnvContext, env: Variables): Variables =>
  extraVariables(
    context,
    env,
    Object.fromEntries(
      context.files
        .filter(({ kind }) => kind === 'test')
        .toReversed()
        .flatMap(({ values }) => Object.entries(values)),
    ),
  );

function suiteEntries(
  context: EnvContext,
  { suites: found, seen, dir: hostDir }: Layout,
  env: Variables,
): Suite | Suite[] {
  const { adjustments } = context.project;
  const suites = found.map(({ name, runner, steps, dir, inProcess, isRunBy }): Suite => {
    const command = joinSteps(steps, dir);
    const isOutsideCi = adjustments.outsideCi?.includes(suiteKey(dir, command));
    const own = {
      ...(runner !== 'playwright' && testVariables(context, env)),
      ...extraVariables(context, env, seenVariables(seen, isRunBy)),
      ...adjustments.suiteEnv,
    };
    return {
      ...(found.length > 1 && { name }),
      runner,
      command: [...(adjustments.beforeSuite ?? []), ...(isOutsideCi ? ['unset CI'] : []), command].join(
        ' && ',
      ),
      ...(dir !== hostDir && { dir }),
      ...(inProcess && !adjustments.suitesMayNeedApp && { server: 'own' }),
      ...(Object.keys(own).length > 0 && { env: own }),
    };
  });
  return suites.length === 1 && suites[0] ? suites[0] : suites;
}
