// Finds candidate commands to create the app's schema and its first data, the likeliest first.
import { compareText } from '../../core/index.ts';
import type { SeenStep } from './evidence/steps.ts';
import { exists, fileText, isTest, joinPath, pathsIn, relative, textMatching, unique } from './files.ts';
import { dependenciesOf, type Package, type Project } from './packages.ts';
import type { PythonApp } from './python/app.ts';
import { withInterpreter } from './python/place.ts';
import { isInessential, scriptSteps } from './scripts.ts';
import type { DatabaseEngine } from './services.ts';
import { shellQuoted, shellStep, stepLine, type ShellStep } from './shell.ts';

/** Steps that run one after another. */
type Candidate = ShellStep[];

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

const SQL_CLIENTS: Partial<Record<DatabaseEngine, (files: string[]) => string>> = {
  postgres: (files) =>
    `psql -d "$DATABASE_URL" -q -v ON_ERROR_STOP=1 ${files.map((file) => `-f ${file}`).join(' ')}`,
  mysql: (files) =>
    `cat ${files.join(' ')} | mysql -h "$MYSQL_HOST" -P "$MYSQL_PORT" -u "$MYSQL_USER" "$MYSQL_DATABASE"`,
};

export function migrateCandidates(context: DataContext): Candidate[] {
  const { project, python, engine } = context;
  const packages = nearestFirst(context);
  const sql = sqlFiles(project);
  const numbered = sql
    .filter((path) => /(^|\/)(migrations?|drizzle)\//.test(path) && !/down|undo|rollback/i.test(path))
    .sort((a, b) => compareText(padded(a), padded(b)));
  return distinct([
    ...packages.flatMap((pkg) => prismaCandidates(project, pkg, engine)),
    ...fromPackageScripts(context, MIGRATE_SCRIPT),
    ...(python ? pythonCandidates(context, python) : []),
    ...packages.flatMap((pkg) => ormCandidates(project, pkg)),
    ...fromScriptFiles(context, 'migrate'),
    runSql(context, numbered),
    runSql(
      context,
      sql.filter((path) => /(^|\/)(schema|init|structure|setup|database|db)\.sql$/.test(path)).slice(0, 1),
    ),
  ]);
}

export function seedCandidates(context: DataContext): Candidate[] {
  const { project, python, seen, engine } = context;
  // With no database, a seed script usually overwrites a file that the app ships with random values.
  if (!engine) return [];
  const byOrm = (pkg: Package): Candidate => {
    const has = (name: string, folder: RegExp) =>
      dependenciesOf(pkg).includes(name) && pathsIn(project.tree, pkg.dir).some((path) => folder.test(path));
    if (pkg.prisma.seed || /\bseed:/.test(fileText(project.tree, joinPath(pkg.dir, 'prisma.config.ts'))))
      return [shellStep(pkg.dir, ['prisma', 'db', 'seed'])];
    if (has('sequelize-cli', /(^|\/)seeders\//))
      return [shellStep(pkg.dir, ['sequelize-cli', 'db:seed:all'])];
    return has('knex', /(^|\/)seeds\//) ? [shellStep(pkg.dir, ['knex', 'seed:run'])] : [];
  };
  return distinct([
    ...fromPackageScripts(context, SEED_SCRIPT),
    ...(python ? fromPythonEvidence(project, python, seen, PYTHON_SEED) : []),
    ...nearestFirst(context).map(byOrm),
    ...fromScriptFiles(context, 'seed'),
    runSql(
      context,
      sqlFiles(project)
        .filter((path) => /(^|\/)seeds?\.sql$/.test(path))
        .slice(0, 1),
    ),
  ]);
}

const distinct = (candidates: Candidate[]): Candidate[] => [
  ...new Map(
    candidates
      .filter((candidate) => candidate.length > 0)
      .map((candidate) => [candidate.map(stepLine).join('\n'), candidate]),
  ).values(),
];

const nearestFirst = ({ used, dir }: DataContext): Package[] =>
  used.toSorted((a, b) => Number(b.dir === dir) - Number(a.dir === dir));

const fromPackageScripts = (context: DataContext, name: RegExp): Candidate[] =>
  nearestFirst(context).flatMap((pkg) =>
    Object.keys(pkg.scripts)
      .filter((script) => name.test(script))
      .map((script) => scriptSteps(context.project, pkg, script).filter((step) => !isInessential(step)))
      // These write new migrations, or need containers.
      .filter(
        (candidate) =>
          !candidate.some((step) =>
            /\bdocker\b|migrate dev\b|migration:generate|migrate:make/.test(stepLine(step)),
          ),
      ),
  );

const sqlFiles = ({ tree }: Project): string[] =>
  pathsIn(tree, '.').filter((path) => path.endsWith('.sql') && !isTest(path));

function runSql({ engine, dir }: DataContext, paths: string[]): Candidate {
  const client = engine && SQL_CLIENTS[engine];
  return client && paths.length > 0
    ? [shellStep(dir, [client(paths.map((path) => shellQuoted(relative(dir, path))))])]
    : [];
}

const fromScriptFiles = ({ project, dir, python, engine }: DataContext, name: string): Candidate[] =>
  pathsIn(project.tree, dir)
    .filter((path) => engine && new RegExp(`^((scripts|db|src)/)?${name}\\.([cm]?js|py)$`).test(path))
    .map((path) => [
      shellStep(dir, [path.endsWith('.py') ? (python?.python ?? 'python3') : 'node', shellQuoted(path)]),
    ]);

/** Pads numbers, so that 2_users.sql sorts before 10_posts.sql. */
const padded = (path: string): string => path.replace(/\d+/g, (digits) => digits.padStart(20, '0'));

/**
 * Prisma's migrations are plain SQL. The database's own client is tried first, since Prisma would have to download an
 * engine.
 */
function prismaCandidates({ tree }: Project, pkg: Package, engine?: DatabaseEngine): Candidate[] {
  if (!dependenciesOf(pkg).includes('prisma') || !textMatching(tree, pkg.dir, /\.prisma$/)) return [];
  const client = engine && SQL_CLIENTS[engine];
  const lines = exists(tree, joinPath(pkg.dir, 'prisma/migrations'))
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
function ormCandidates({ tree }: Project, pkg: Package): Candidate[] {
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
        /\bnew DataSource\(/.test(fileText(tree, joinPath(pkg.dir, path))),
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

function pythonCandidates({ project, seen }: DataContext, python: PythonApp): Candidate[] {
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
    ...fromPythonEvidence(project, python, seen, PYTHON_MIGRATE),
    ...unique(
      [...code.matchAll(/\.command\(['"]((?:init|create)[-_]?db)['"]/g)].map(([, name = '']) => name),
    ).map((name) => flask(name)),
  ];
}

const fromPythonEvidence = (
  project: Project,
  python: PythonApp,
  seen: SeenStep[],
  kind: RegExp,
): Candidate[] =>
  seen
    .filter(({ step }) => kind.test(step.words.join(' ')))
    .map(({ step }) => withInterpreter(project.tree, python, step));
