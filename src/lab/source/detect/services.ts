// Detects the services that the app needs.
import type { ServiceName } from '../../../contract/services.ts';
import type { EnvFile } from './evidence/env-files.ts';
import { readSetupEvidence } from './evidence/evidence.ts';
import { textMatching, unique } from './files.ts';
import type { Project } from './packages.ts';

export type DatabaseEngine = 'postgres' | 'mysql' | 'mongodb' | 'sqlite';

export interface DetectedServices {
  services: ServiceName[];
  /** Where the app keeps its data, and so what a name such as DB_HOST means. */
  engine?: DatabaseEngine;
  /** A database that the app needs, and that the lab cannot provide. */
  unserved?: string;
}

const DRIVERS: Record<ServiceName | DatabaseEngine, RegExp> = {
  postgres:
    /^(pg|postgres|pg-promise|slonik|@prisma\/adapter-pg|@fastify\/postgres|@mikro-orm\/postgresql|psycopg.*|asyncpg|pg8000)$/,
  mysql:
    /^(mysql2?|mariadb|@fastify\/mysql|@mikro-orm\/(mysql|mariadb)|pymysql|mysqlclient|aiomysql|asyncmy|mysql-connector-python|flask-mysql(db)?)$/,
  sqlite: /^(sqlite3?|better-sqlite3|@libsql\/client|@mikro-orm\/.*sqlite|aiosqlite)$/,
  mongodb:
    /^(mongodb|mongoose|monk|mongojs|@fastify\/mongodb|@typegoose\/typegoose|pymongo|motor|beanie|odmantic|(flask-)?(mongoengine|pymongo))$/,
  redis:
    /^(redis|ioredis|iovalkey|@redis\/client|@keyv\/redis|@fastify\/redis|bull|bullmq|bee-queue|aioredis|valkey|rq|arq|(django|flask|channels)-redis)$/,
  smtp: /^(nodemailer|emailjs|@nestjs-modules\/mailer|emails|aiosmtplib|fastapi-mail|flask-mail(man)?)$/,
};
const UNSUPPORTED_DRIVER =
  /^(mssql|tedious|oracledb|cx-oracle|pyodbc|pymssql|cassandra-driver|neo4j(-driver)?)$/;

/** How each service is named in a URL's scheme, an ORM's settings or a container image. */
export const SERVICE_NAME_PATTERNS: Record<ServiceName | DatabaseEngine, RegExp> = {
  postgres: /postg(res|is)|pgvector|timescale|^pg$/i,
  mysql: /mysql|mariadb/i,
  sqlite: /sqlite|turso|libsql|^file$/i,
  mongodb: /mongo/i,
  redis: /redis|valkey/i,
  smtp: /smtp|mail(hog|pit|dev|catcher)/i,
};

const ENGINES: DatabaseEngine[] = ['postgres', 'mysql', 'mongodb', 'sqlite'];
/** Matches code that uses Redis only if a variable configures it. */
const OPTIONAL_REDIS = /(if \(|!!|Boolean\()process\.env\.REDIS_\w+\)?[ ;)\n]/;

const enginesNamedBy = (words: string[]): DatabaseEngine[] =>
  words.flatMap((word) => ENGINES.filter((engine) => SERVICE_NAME_PATTERNS[engine].test(word)));

/** `code` is the app's own, and `dependencies` the names of its packages. */
export function detectServices(
  project: Project,
  dependencies: string[],
  envFiles: EnvFile[],
  code: string,
): DetectedServices {
  const { tree, adjustments } = project;
  const { images } = readSetupEvidence(tree);
  const hasDriver = (service: ServiceName | DatabaseEngine) =>
    dependencies.some((name) => DRIVERS[service].test(name));
  const settings = envFiles
    .filter(({ kind }) => kind !== 'test')
    .flatMap(({ values }) => Object.entries(values));
  const isInEvidence = (service: ServiceName) =>
    [...images, ...settings.flat()].some((text) => SERVICE_NAME_PATTERNS[service].test(text));

  const ormConfig = textMatching(tree, '.', /\.prisma$|(^|\/)drizzle\.config\.\w+$/);
  const provider = /(?:datasource[^}]*provider\s*=|\bdialect:)\s*['"](\w+)/.exec(ormConfig)?.[1];
  // Python and Node have SQLite built in.
  const isUsable = (engine: DatabaseEngine) =>
    hasDriver(engine) || (engine === 'sqlite' && /sqlite/.test(code));
  const stated = enginesNamedBy([
    ...settings.flatMap(([name, value]) =>
      /(DB|DATABASE)\w*_(DIALECT|TYPE|CLIENT|CONNECTION|ENGINE)$/.test(name)
        ? value
        : (/^([\w+]+):/.exec(value)?.[1] ?? []),
    ),
    ...(/['"]ENGINE['"]\s*:\s*['"]([\w.]+)/.exec(code)?.slice(1) ?? []),
    ...(/(?:\bor\b|\|\||\?\?|,|default\s*=)[\s\\]*f?['"`](sqlite)[\w+]*:/.exec(code)?.slice(1) ?? []),
    ...images,
  ]);
  const added = ENGINES.find((each) => adjustments.services?.some((service) => service === each));
  const found = provider ? enginesNamedBy([provider])[0] : [...stated, ...ENGINES].find(isUsable);
  const engine = found && found !== 'sqlite' ? found : (added ?? found);

  const wanted: (ServiceName | false)[] = [
    !!engine && engine !== 'sqlite' && engine,
    hasDriver('mongodb') && isInEvidence('mongodb') && !ENGINES.every(hasDriver) && 'mongodb',
    hasDriver('redis') && (isInEvidence('redis') || !OPTIONAL_REDIS.test(code)) && 'redis',
    (hasDriver('smtp') || /\bsmtplib\b|backends\.smtp\b|\bEMAIL_HOST\b/.test(code)) && 'smtp',
  ];
  return {
    services: unique([...wanted.filter((each) => each !== false), ...(adjustments.services ?? [])]),
    engine,
    unserved: engine ? undefined : (provider ?? dependencies.find((name) => UNSUPPORTED_DRIVER.test(name))),
  };
}
