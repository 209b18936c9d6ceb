import { shellWord } from '../../../core/index.ts';
import { DATABASE, databaseNames, type Service } from './service.ts';

const USER = 'postgres';
const BUILT_IN_DATABASES = ['postgres', 'template0', 'template1'];

/** Nothing here outlives the copy, so nothing needs to survive a power cut. */
const SETTINGS = [
  'unix_socket_directories=',
  'dynamic_shared_memory_type=mmap',
  'shared_buffers=32MB',
  'fsync=off',
  'full_page_writes=off',
  'timezone=UTC',
];

export const postgres: Service = {
  variables: ({ host, ports }) => ({
    DATABASE_URL: `postgresql://${USER}:${USER}@${host}:${ports.postgres}/${DATABASE}`,
    PGHOST: host,
    PGPORT: String(ports.postgres),
    PGUSER: USER,
    PGPASSWORD: USER,
    PGDATABASE: DATABASE,
  }),

  async setUp({ settings, ports, loopback, shell }) {
    const users = [...new Set(settings.database_users)].filter((name) => name !== USER);
    const databases = databaseNames(settings).filter((name) => !BUILT_IN_DATABASES.includes(name));
    const statements = [
      ...users.map((name) => `CREATE ROLE "${name}" SUPERUSER CREATEDB CREATEROLE LOGIN`),
      ...databases.map((name) => `CREATE DATABASE "${name}"`),
    ];
    // Small WAL segments leave less for each reset to copy.
    await shell(
      `initdb -D state --no-sync --wal-segsize=1 --auth=trust --username=${USER} --encoding=UTF8 --locale=C &&
      printf '%s\\n' ${statements.map(shellWord).join(' ')} | postgres --single -D state -F -c exit_on_error=on postgres`,
    );
    const options = [...SETTINGS, `listen_addresses=${loopback.join()}`, `port=${ports.postgres}`];
    return `postgres -D state ${options.map((setting) => `-c ${setting}`).join(' ')}`;
  },

  ready: /ready to accept connections/,
  // A server that is killed outright leaves a shared memory segment behind.
  signals: { orderly: 'INT', abrupt: 'QUIT' },
};
