import { compare } from '../base/text.ts';
import { at, codeIn, exists, isTest, pathsIn, relative, textMatching, textOf, textOfAll } from './files.ts';
import { dependenciesOf, type Package, type Project } from './packages.ts';
import type { PythonApp } from './python.ts';
import { isCheck, stepsOf } from './scripts.ts';
import { lineOf, quoted, stepOf, type Step } from './shell.ts';

export interface Database {
  postgres: boolean;
  migrate: Step[];
  seed: Step[];
}

const POSTGRES =
  /^(pg|postgres|pg-promise|slonik|@prisma\/adapter-pg|@fastify\/postgres|psycopg.*|asyncpg|pg8000)$/;
const UNSERVED = /^(mongodb|mongoose|pymongo|mysql2?|pymysql|mysqlclient|mariadb|redis|ioredis)$/;
const MIGRATE_SCRIPT =
  /^((db|database)[:_-])?(migrate|migrations?)([:_-](up|run|latest|deploy|db))?$|^db[:_-](push|setup|init)$/;
const SEED_SCRIPT = /^((db|database|prisma)[:_-])?seed([:_-](run|db))?$/;

export function databaseOf(project: Project, dir: string, used: Package[], python?: PythonApp): Database {
  const { tree, notes } = project;
  const dependencies = [...used.flatMap(dependenciesOf), ...(python?.dependencies ?? [])];
  const provider = /datasource[^}]*provider\s*=\s*"(\w+)"/.exec(textMatching(tree, '.', /\.prisma$/))?.[1];
  const postgres = provider
    ? provider.startsWith('postgres')
    : dependencies.some((name) => POSTGRES.test(name));
  const unserved = dependencies.filter((name) => UNSERVED.test(name));
  if (unserved.length > 0) {
    notes.push(
      `The app depends on ${unserved.join(', ')}. The lab runs no such server, so the app must do without.`,
    );
  }
  const django =
    python && tree.has(at(python.dir, 'manage.py'))
      ? [stepOf(python.dir, [python.python, 'manage.py', 'migrate', '--noinput'])]
      : [];
  if (!postgres) {
    if (provider)
      notes.push(
        `Prisma uses ${provider}. Have start and the suites set DATABASE_URL and create the schema.`,
      );
    return { postgres, migrate: django, seed: [] };
  }

  if (!provider && !/DATABASE_URL|dj_database_url|env\.db\(/.test(textOfAll(tree, '.', codeIn(tree, '.')))) {
    notes.push(
      'The lab gives PostgreSQL as DATABASE_URL, which the code does not seem to read. Pass it on in start.',
    );
  }
  const nearest = used.toSorted((a, b) => Number(b.dir === dir) - Number(a.dir === dir));
  const scripted = (name: RegExp) =>
    nearest.flatMap((pkg) =>
      Object.keys(pkg.scripts)
        .filter((script) => name.test(script))
        .map((script) => stepsOf(project, pkg, script).filter((step) => !isCheck(step))),
    );
  const prisma = nearest.filter((pkg) => provider && dependenciesOf(pkg).includes('prisma'));
  const sql = pathsIn(tree, '.').filter((path) => path.endsWith('.sql') && !isTest(path));
  const psql = (paths: string[]) => {
    const files = paths.flatMap((path) => ['-f', quoted(relative(dir, path))]);
    return paths.length > 0
      ? [stepOf(dir, ['psql', '-d', '"$DATABASE_URL"', '-q', '-v', 'ON_ERROR_STOP=1', ...files])]
      : [];
  };
  const ownScript = (name: string) =>
    pathsIn(tree, dir)
      .filter((path) => new RegExp(`^((scripts|db|src)/)?${name}\\.([cm]?js|py)$`).test(path))
      .map((path) => [
        stepOf(dir, [path.endsWith('.py') ? (python?.python ?? 'python3') : 'node', quoted(path)]),
      ]);
  const migrations = sql.filter(
    (path) => /(^|\/)(migrations?|drizzle)\//.test(path) && !/down|undo|rollback/i.test(path),
  );

  const migrate = firstOf([
    ...prisma.map((pkg) => [prismaMigrate(project, pkg)]),
    ...scripted(MIGRATE_SCRIPT),
    django,
    python && tree.has(at(python.dir, 'alembic.ini'))
      ? [stepOf(python.dir, [python.python, '-m', 'alembic', 'upgrade', 'head'])]
      : [],
    ...nearest.map((pkg) =>
      textMatching(tree, pkg.dir, /^knexfile\./) ? [stepOf(pkg.dir, ['knex', 'migrate:latest'])] : [],
    ),
    ...ownScript('migrate'),
    psql(migrations.sort((a, b) => compare(padded(a), padded(b)))),
    psql(sql.filter((path) => /(^|\/)(schema|init|structure|setup)\.sql$/.test(path)).slice(0, 1)),
  ]);
  const seed = firstOf([
    ...scripted(SEED_SCRIPT),
    ...prisma.map((pkg) =>
      pkg.prisma.seed || /\bseed:/.test(textOf(tree, at(pkg.dir, 'prisma.config.ts')))
        ? [stepOf(pkg.dir, ['prisma', 'db', 'seed'])]
        : [],
    ),
    ...ownScript('seed'),
    psql(sql.filter((path) => /(^|\/)seeds?\.sql$/.test(path)).slice(0, 1)),
  ]);
  if (migrate.length === 0) notes.push('No migrations were found, so the app starts on an empty database.');
  return {
    postgres,
    migrate,
    seed: seed.filter((step) => !migrate.some((done) => lineOf(done) === lineOf(step))),
  };
}

const firstOf = (ways: Step[][]): Step[] => ways.find((steps) => steps.length > 0) ?? [];

/** So that 2_users.sql comes before 10_posts.sql. */
const padded = (path: string): string => path.replace(/\d+/g, (digits) => digits.padStart(20, '0'));

/** Prisma's migrations are plain SQL, and psql needs no engine that Prisma would have to download. */
function prismaMigrate({ tree }: Project, pkg: Package): Step {
  const loop =
    'for file in prisma/migrations/*/migration.sql; do psql -d "$DATABASE_URL" -q -v ON_ERROR_STOP=1 -f "$file" || exit 1; done';
  return stepOf(pkg.dir, [exists(tree, at(pkg.dir, 'prisma/migrations')) ? loop : 'prisma db push']);
}
