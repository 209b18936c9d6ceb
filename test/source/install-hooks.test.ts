import { expect, test } from 'vitest';
import { scriptsRunByInstall } from '../../src/lab/source/detect/install-hooks.ts';

test.each(['npm run db&&true', '(npm run db)', 'concurrently "npm run db" tsc'])(
  'the install hook `%s` runs the script that it names, and no other',
  (postinstall) => {
    const scripts = { postinstall, db: 'knex migrate:latest', 'db:reset': 'knex seed:run' };
    expect(scriptsRunByInstall(scripts)).toEqual([postinstall, 'knex migrate:latest']);
  },
);
