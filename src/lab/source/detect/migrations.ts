// The ways to make the app's schema and first data, the likeliest first.
import { compareText } from '../../core/index.ts';
import type { SeenStep } from './evidence/steps.ts';
import { at, exists, fileText, isTest, pathsIn, relative, textMatching, unique } from './files.ts';
import { dependenciesOf, type Package, type Project } from './packages.ts';
import type { PythonApp } from './python/app.ts';
import { withInterpreter } from './python/place.ts';
import { isCheck, scriptSteps } from './scripts.ts';
import type { DatabaseEngine } from './services.ts';
import { shellQuoted, shellStep, stepLine, type ShellStep } from './shell.ts';

/** Steps that run one after another. */
type Way = ShellStep[];

export interface DataContext {
  project: Project;
  dir: string;
  used: Package[];
  python?: PythonApp;
  engine?: DatabaseEngine;
  seen: SeenStep[];
}

const MIGRATE_SCRIPT =
  /^((db|database|prisma|knex|drizzle|typeorm|sequelize)[:_-])?(migrate|migrations?)([:_-](up|run|latest|deploy|db|dev))?$|^(db|drizzle)[:_-](push|setup|init|sync)$|^(setup|init)[:_-]db$/;
const SEED_SCRIPT = /^((db|database|prisma|knex|sequelize)[:_-])?seeds?([:_-](run|db|all))?$/;
const PYTHON_MIGRATE =
  /\balembic .*upgrade\b|\bflask .*\b(db upgrade|init[-_]db|create[-_]db)\b|\baerich upgrade\b/;
const PYTHON_SEED = /\b(initial_data|init_db|seed\w*)\.py\b|manage\.py loaddata\b|\bflask .*\bseed\b/;

const CLIENTS: Partial<Record<DatabaseEngine, (files: string[]) => string>> = {
  postgres: (files) =>
    `psql -d "$DATABASE_URL" -q -v ON_ERROR_STOP=1 ${files.map((file) => `-f ${file}`).join(' ')}`,
  mysql: (files) =>
    `cat ${files.join(' ')} | mysql -h "$MYSQL_HOST" -P "$MYSQL_PORT" -u "$MYSQL_USER" "$MYSQL_DATABASE"`,
};

export function migrateWays(context: DataContext): Way[] {
  const { project, python, engine } = context;
  const packages = nearestFirst(context);
  const sql = sqlFiles(project);
  const numbered = sql
    .filter((path) => /(^|\/)(migrations?|drizzle)\//.test(path) && !/down|undo|rollback/i.test(path))
    .sort((a, b) => compareText(padded(a), padded(b)));
  return distinct([
    ...packages.flatMap((pkg) => prismaWays(project, pkg, engine)),
    ...scripted(context, MIGRATE_SCRIPT),
    ...(python ? pythonWays(context, python) : []),
    ...packages.flatMap((pkg) => ormWays(project, pkg)),
    ...ownScripts(context, 'migrate'),
    runSql(context, numbered),
    runSql(
      context,
      sql.filter((path) => /(^|\/)(schema|init|structure|setup|database|db)\.sql$/.test(path)).slice(0, 1),
    ),
  ]);
}

export function seedWays(context: DataContext): Way[] {
  const { project, python, seen, engine } = context;
  // With no database, a seed script mostly writes anew, with random values, a file that the app ships.
  if (!engine) return [];
  const byOrm = (pkg: Package): Way => {
    const has = (name: string, folder: RegExp) =>
      dependenciesOf(pkg).includes(name) && pathsIn(project.tree, pkg.dir).some((path) => folder.test(path));
    if (pkg.prisma.seed || /\bseed:/.test(fileText(project.tree, at(pkg.dir, 'prisma.config.ts'))))
      return [shellStep(pkg.dir, ['prisma', 'db', 'seed'])];
    if (has('sequelize-cli', /(^|\/)seeders\//))
      return [shellStep(pkg.dir, ['sequelize-cli', 'db:seed:all'])];
    return has('knex', /(^|\/)seeds\//) ? [shellStep(pkg.dir, ['knex', 'seed:run'])] : [];
  };
  return distinct([
    ...scripted(context, SEED_SCRIPT),
    ...(python ? seenInPython(project, python, seen, PYTHON_SEED) : []),
    ...nearestFirst(context).map(byOrm),
    ...ownScripts(context, 'seed'),
    runSql(
      context,
      sqlFiles(project)
        .filter((path) => /(^|\/)seeds?\.sql$/.test(path))
        .slice(0, 1),
    ),
  ]);
}

const distinct = (ways: Way[]): Way[] => [
  ...new Map(ways.filter((way) => way.length > 0).map((way) => [way.map(stepLine).join('\n'), way])).values(),
];

const nearestFirst = ({ used, dir }: DataContext): Package[] =>
  used.toSorted((a, b) => Number(b.dir === dir) - Number(a.dir === dir));

const scripted = (context: DataContext, name: RegExp): Way[] =>
  nearestFirst(context).flatMap((pkg) =>
    Object.keys(pkg.scripts)
      .filter((script) => name.test(script))
      .map((script) => scriptSteps(context.project, pkg, script).filter((step) => !isCheck(step)))
      // These write new migrations, or need containers.
      .filter(
        (way) =>
          !way.some((step) =>
            /\bdocker\b|migrate dev\b|migration:generate|migrate:make/.test(stepLine(step)),
          ),
      ),
  );

const sqlFiles = ({ tree }: Project): string[] =>
  pathsIn(tree, '.').filter((path) => path.endsWith('.sql') && !isTest(path));

function runSql({ engine, dir }: DataContext, paths: string[]): Way {
  const client = engine && CLIENTS[engine];
  return client && paths.length > 0
    ? [shellStep(dir, [client(paths.map((path) => shellQuoted(relative(dir, path))))])]
    : [];
}

const ownScripts = ({ project, dir, python, engine }: DataContext, name: string): Way[] =>
  pathsIn(project.tree, dir)
    .filter((path) => engine && new RegExp(`^((scripts|db|src)/)?${name}\\.([cm]?js|py)$`).test(path))
    .map((path) => [
      shellStep(dir, [path.endsWith('.py') ? (python?.python ?? 'python3') : 'node', shellQuoted(path)]),
    ]);

/** So that 2_users.sql comes before 10_posts.sql. */
const padded = (path: string): string => path.replace(/\d+/g, (digits) => digits.padStart(20, '0'));

/** Prisma's migrations are plain SQL, and a database's client needs no engine that Prisma would have to download. */
function prismaWays({ tree }: Project, pkg: Package, engine?: DatabaseEngine): Way[] {
  if (!dependenciesOf(pkg).includes('prisma') || !textMatching(tree, pkg.dir, /\.prisma$/)) return [];
  const client = engine && CLIENTS[engine];
  const lines = exists(tree, at(pkg.dir, 'prisma/migrations'))
    ? [
        client
          ? `for file in prisma/migrations/*/migration.sql; do ${client(['"$file"'])} || exit 1; done`
          : [],
        'prisma migrate deploy',
      ].flat()
    : [];
  return [...lines, 'prisma db push'].map((line) => [shellStep(pkg.dir, [line])]);
}

/** The command-line tools of Drizzle, Knex, Sequelize and TypeORM, for an app with no script that calls them. */
function ormWays({ tree }: Project, pkg: Package): Way[] {
  const paths = pathsIn(tree, pkg.dir);
  const find = (name: string, file: RegExp) =>
    dependenciesOf(pkg).includes(name) ? paths.find((path) => file.test(path)) : undefined;
  const knexfile = find('knex', /(^|\/)knexfile\.\w+$/);
  const dataSource =
    find('typeorm', /(^|\/)migrations?\//) &&
    paths.find(
      (path) =>
        /\.[cm]?[jt]s$/.test(path) &&
        !isTest(path) &&
        /\bnew DataSource\(/.test(fileText(tree, at(pkg.dir, path))),
    );
  const typeorm = dataSource?.endsWith('ts')
    ? `typeorm-ts-node-${pkg.type === 'module' ? 'esm' : 'commonjs'}`
    : 'typeorm';
  return [
    find('drizzle-kit', /(^|\/)meta\/_journal\.json$/) && 'drizzle-kit migrate',
    find('drizzle-kit', /^drizzle\.config\./) && 'drizzle-kit push --force',
    knexfile && `knex migrate:latest${knexfile.includes('/') ? ` --knexfile ${shellQuoted(knexfile)}` : ''}`,
    find('sequelize-cli', /(^|\/)migrations\//) && 'sequelize-cli db:migrate',
    dataSource && `${typeorm} migration:run -d ${shellQuoted(dataSource)}`,
  ].map((line) => (line ? [shellStep(pkg.dir, [line])] : []));
}

function pythonWays({ project, seen }: DataContext, python: PythonApp): Way[] {
  const run = (...words: string[]) => [shellStep(python.dir, [python.python, ...words])];
  const paths = pathsIn(project.tree, python.dir);
  const config = paths.find((path) => /(^|\/)alembic\.ini$/.test(path));
  const flask = (...words: string[]) =>
    python.flaskApp ? run('-m', 'flask', '--app', shellQuoted(python.flaskApp), ...words) : [];
  const code = textMatching(project.tree, python.dir, /\.py$/);
  return [
    paths.includes('manage.py') ? run('manage.py', 'migrate', '--noinput') : [],
    config && python.dependencies.includes('flask-migrate') ? flask('db', 'upgrade') : [],
    config
      ? run('-m', 'alembic', ...(config.includes('/') ? ['-c', shellQuoted(config)] : []), 'upgrade', 'head')
      : [],
    ...seenInPython(project, python, seen, PYTHON_MIGRATE),
    ...unique(
      [...code.matchAll(/\.command\(['"]((?:init|create)[-_]?db)['"]/g)].map(([, name = '']) => name),
    ).map((name) => flask(name)),
  ];
}

const seenInPython = (project: Project, python: PythonApp, seen: SeenStep[], kind: RegExp): Way[] =>
  seen
    .filter(({ step }) => kind.test(step.words.join(' ')))
    .map(({ step }) => withInterpreter(project.tree, python, step));
