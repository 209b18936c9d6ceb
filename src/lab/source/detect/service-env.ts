// Maps the app's own variables to the copy's services.
import type { ServiceName } from '../../../contract/services.ts';
import type { Variables } from './evidence/types.ts';
import { SERVICE_NAME_PATTERNS, type DetectedServices } from './services.ts';

type Part = 'url' | 'host' | 'port' | 'user' | 'password' | 'database' | 'dialect' | 'tls';

/** The lab's variable for each part, or a fixed value. The mail sink accepts any login; MongoDB and Redis need none. */
const SERVICE_VALUES: Record<ServiceName, Partial<Record<Part, string>>> = {
  postgres: {
    url: '$DATABASE_URL',
    host: '$PGHOST',
    port: '$PGPORT',
    user: '$PGUSER',
    password: '$PGPASSWORD',
    database: '$PGDATABASE',
    dialect: 'postgres',
  },
  mysql: {
    url: '$MYSQL_URL',
    host: '$MYSQL_HOST',
    port: '$MYSQL_PORT',
    user: '$MYSQL_USER',
    password: '$MYSQL_PASSWORD',
    database: '$MYSQL_DATABASE',
    dialect: 'mysql',
  },
  smtp: {
    url: '$SMTP_URL',
    host: '$SMTP_HOST',
    port: '$SMTP_PORT',
    user: 'app@example.com',
    password: 'any',
  },
  mongodb: {
    url: '$MONGODB_URL',
    host: '$MONGODB_HOST',
    port: '$MONGODB_PORT',
    database: '$MONGODB_DATABASE',
    user: '',
    password: '',
  },
  redis: { url: '$REDIS_URL', host: '$REDIS_HOST', port: '$REDIS_PORT', user: '', password: '' },
};

/** How a variable's name ends, for each part. */
const PART_SUFFIXES: [Part, RegExp][] = [
  ['url', /_(URL|URI|DSN|CONN(ECTION)?_?(STRING|URL|URI))$/],
  ['host', /_(HOST|HOSTNAME|HOST_NAME|SERVER)$/],
  ['port', /_PORT$/],
  ['user', /_((HOST|AUTH|ROOT)_)?(USER|USERNAME|USER_NAME)$/],
  ['password', /_((HOST|AUTH|ROOT|USER)_)?(PASS|PASSWORD|PASSWD|PWD)$/],
  ['database', /_((DB)?NAME|DATABASE|DB)$/],
  ['dialect', /_(DIALECT|TYPE|CLIENT|CONNECTION|ENGINE|DRIVER)$/],
  ['tls', /_((USE|REQUIRE|ENABLE)_)?(SSL|TLS|STARTTLS|SECURE)(_ENABLED)?$/],
];
/** How the rest of the name ends, for each service. `engine` is whichever database the app uses. */
const SERVICE_PREFIXES: [ServiceName | 'engine', RegExp][] = [
  ['postgres', /(^|_)(PG|PSQL|PGSQL|POSTGRES(QL)?)(_DB|_DATABASE)?$/],
  ['mysql', /(^|_)(MYSQL|MARIA(DB)?)(_DB|_DATABASE)?$/],
  ['mongodb', /(^|_)(MONGO(_?DB|LAB|OSE)?)(_DATABASE)?$/],
  ['redis', /(^|_)(REDIS|VALKEY)$/],
  ['smtp', /(^|_)(SMTP|E?MAIL(ER)?)(_SERVER)?$/],
  ['engine', /(^|_)(DB|DATABASE|SQL|TYPEORM|SEQUELIZE|RDS)$/],
];
const STAGE = /(^|_)(TEST(ING)?|DEV(ELOPMENT)?|PROD(UCTION)?|LOCAL|E2E|DEFAULT)(?=_|$)/g;
const MAIN_URL = /^_?((APP|DIRECT)_)?(DB|DATABASE)_/;

/**
 * The value that points a variable at the copy's own service. Undefined if the variable is not about a service.
 * `example` is the app's value for the variable, and is absent if only the app's code mentions the variable.
 */
export function serviceValue(
  { services, engine }: DetectedServices,
  name: string,
  example?: string,
): string | undefined {
  const [, scheme, path = ''] = /^([\w+]+):\/\/[^/]*([^?]*)/.exec(example ?? '') ?? [];
  const byScheme = scheme && services.find((service) => SERVICE_NAME_PATTERNS[service].test(scheme));
  if (byScheme) return serviceUrl(byScheme, scheme, path);

  const plain = name.toUpperCase().replace(STAGE, '');
  const [part, ending] = PART_SUFFIXES.find(([, pattern]) => pattern.test(plain)) ?? [];
  const owner =
    ending && SERVICE_PREFIXES.find(([, pattern]) => pattern.test(plain.replace(ending, '')))?.[0];
  const service = services.find((each) => each === (owner === 'engine' ? engine : owner));
  if (!service || !part || scheme?.startsWith('http')) return undefined;
  // With no example, GEO_DATABASE_URL may be anything.
  if (part === 'url' && example === undefined && owner === 'engine' && !MAIN_URL.test(plain))
    return undefined;
  if (part === 'tls') return example ? (/^\d$/.test(example) ? '0' : 'false') : undefined;
  if (part === 'dialect' && example && SERVICE_NAME_PATTERNS[service].test(example)) return example;
  if (part === 'dialect' && !example && !name.endsWith('DIALECT')) return undefined;
  const value = SERVICE_VALUES[service][part];
  // Code that is given a login tries to use it, so an optional login is set only if the example has one.
  const isLogin = part === 'user' || part === 'password';
  return isLogin && !value?.startsWith('$') && !example ? undefined : value;
}

/**
 * The service's URL. It keeps the example's driver in the scheme, and a database name that need not be created first.
 */
function serviceUrl(service: ServiceName, scheme: string, path = ''): string | undefined {
  const { url, host, port, user, password, database } = SERVICE_VALUES[service];
  if (service === 'mongodb' || service === 'redis')
    return `${service}://${host}:${port}${path.replace(/[$<{].*/, 'app')}`;
  return scheme.includes('+') && database
    ? `${scheme}://${user}:${password}@${host}:${port}/${database}`
    : url;
}

/** SQLAlchemy takes its driver from the URL, and by default wants psycopg2 or mysqlclient. */
export function sqlAlchemyUrl({ engine }: DetectedServices, dependencies: string[], code: string): Variables {
  if (!dependencies.some((name) => /sqlalchemy|sqlmodel/.test(name)) || !/database_url/i.test(code))
    return {};
  if (engine !== 'postgres' && engine !== 'mysql') return {};
  const drivers = code.includes('create_async_engine')
    ? ['asyncpg', 'psycopg', 'aiomysql', 'asyncmy']
    : ['psycopg2', 'psycopg2-binary', 'mysqlclient', 'psycopg', 'pg8000', 'pymysql'];
  const driver = drivers.find(
    (name) => dependencies.includes(name) && /sql|my/.test(name) === (engine === 'mysql'),
  );
  if (!driver || /psycopg2|mysqlclient/.test(driver)) return {};
  return {
    DATABASE_URL: serviceUrl(engine, `${engine === 'mysql' ? 'mysql' : 'postgresql'}+${driver}`) ?? '',
  };
}
