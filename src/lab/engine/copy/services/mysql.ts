import semver from 'semver';
import { runnerFile, treeOf } from '../../../core/index.ts';
import { DATABASE, databaseNames, type Service, type ServiceContext } from './service.ts';

const USER = 'root';
const SERVER = '"$(command -v mariadbd || command -v mysqld)"';
/** MySQL and MariaDB refuse to run as root unless they are told to. */
const DATA_OPTIONS = '--no-defaults --datadir="$PWD/state" $([ "$(id -u)" != 0 ] || echo --user=root)';

/** Small files for a reset to copy. A commit survives a killed server, but need not survive a power cut. */
const STORAGE = [
  '--innodb-buffer-pool-size=32M',
  '--innodb-flush-log-at-trx-commit=2',
  '--innodb-doublewrite=0',
  '--innodb-use-native-aio=0',
].join(' ');
const MARIADB_STORAGE = `${STORAGE} --innodb-log-file-size=8M --loose-debug-no-sync`;
const MYSQL_STORAGE = `${STORAGE} --loose-innodb-redo-log-capacity=8M --skip-log-bin --innodb-flush-method=nosync --auto-generate-certs=OFF`;

/** With no grant tables, any user and password are accepted. */
const SERVING_OPTIONS = [
  '--skip-grant-tables',
  '--socket="$PWD/mysql.sock"',
  '--init-file="$PWD/init.sql"',
  '--character-set-server=utf8mb4',
  '--default-time-zone=+00:00',
].join(' ');

export const mysql: Service = {
  variables({ host, ports }) {
    const url = `mysql://${USER}:${USER}@${host}:${ports.mysql}/${DATABASE}`;
    return {
      DATABASE_URL: url,
      MYSQL_URL: url,
      MYSQL_HOST: host,
      MYSQL_PORT: String(ports.mysql),
      // The name that MySQL's own clients read.
      MYSQL_TCP_PORT: String(ports.mysql),
      MYSQL_USER: USER,
      MYSQL_PASSWORD: USER,
      MYSQL_DATABASE: DATABASE,
    };
  },

  async setUp(context) {
    const { settings, sandbox, shell } = context;
    const statements = databaseNames(settings).map((name) => `CREATE DATABASE IF NOT EXISTS \`${name}\`;\n`);
    await sandbox.put(treeOf({ 'init.sql': statements.join('') }));
    const version = await shell(`${SERVER} --version`);
    return /MariaDB/.test(version) ? setUpMariaDb(context, version) : setUpMySql(context);
  },

  // MariaDB names its socket on the line after "ready for connections"; the relay of MySQL prints its own.
  ready: /socket: '.*' +port: [1-9]|relay is ready/,
};

async function setUpMariaDb({ ports, loopback, shell }: ServiceContext, version: string): Promise<string> {
  const installer = '"$(command -v mariadb-install-db || command -v mysql_install_db)"';
  await shell(`${installer} ${DATA_OPTIONS} --skip-test-db --skip-name-resolve ${MARIADB_STORAGE}`);
  const takesSeveralAddresses = semver.gte(
    semver.coerce(/Ver (\S+)/.exec(version)?.[1]) ?? '0.0.0',
    '10.11.0',
  );
  const addresses = takesSeveralAddresses ? loopback.join() : loopback[0];
  return `${SERVER} ${DATA_OPTIONS} ${MARIADB_STORAGE} ${SERVING_OPTIONS} --skip-name-resolve --bind-address=${addresses} --port=${ports.mysql}`;
}

/** MySQL opens no TCP port while it has no grant tables, so a relay leads from the port to its socket. */
async function setUpMySql({ sandbox, ports, loopback, shell }: ServiceContext): Promise<string> {
  await sandbox.put(treeOf({ 'mysql-relay.cjs': runnerFile('mysql-relay.cjs') }));
  await shell(`${SERVER} ${DATA_OPTIONS} ${MYSQL_STORAGE} --initialize-insecure`);
  const relay = `"$BUGWALK_NODE" mysql-relay.cjs mysql.sock ${ports.mysql} ${loopback.join(' ')}`;
  const server = `${SERVER} ${DATA_OPTIONS} ${MYSQL_STORAGE} ${SERVING_OPTIONS} --skip-networking --loose-mysqlx=OFF --skip-performance-schema`;
  return `sh -c 'rm -f mysql.sock*; ${relay} & exec ${server}'`;
}
