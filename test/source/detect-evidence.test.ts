import { describe, expect, it } from 'vitest';
import { app, detect } from '../support/detect.ts';

const PYTHON_TESTS = { 'tests/test_a.py': 'def test_a(): pass' };
const FLASK = { 'requirements.txt': 'flask\npytest\n', 'app.py': 'app = Flask(__name__)', ...PYTHON_TESTS };
const workflow = (text: string) => ({ '.github/workflows/ci.yml': text });

describe('CI', () => {
  it.each([
    workflow(`jobs:
  test:
    strategy: { matrix: { node: [22.x, 24] } }
    steps:
      - { uses: actions/setup-node@v4, with: { node-version: '\${{ matrix.node }}' } }
      - { run: npm test, env: { FLAG: 1, KEY: '\${{ secrets.KEY }}', HOOK: 'https://example.com/a' } }
  deploy:
    steps: [{ run: npm run deploy, env: { LIVE: 1 } }, { with: { node-version: 26 } }]`),
    { '.travis.yml': 'node_js: [22, 24]\nenv:\n  global: [FLAG=1]\nscript: npm test' },
    {
      '.gitlab-ci.yml':
        'a:\n  image: node:22\n  variables: { FLAG: 1 }\n  script: [npm test]\nb:\n  image: node:24\n  script: [npm test]',
    },
    {
      '.circleci/config.yml':
        'jobs:\n  a:\n    docker: [{ image: cimg/node:22.1 }, { image: cimg/node:24.1 }]\n    environment: { FLAG: 1 }\n    steps: [checkout, { run: { command: npm test } }]',
    },
  ])('gives the versions, and the harmless variables of the test step to the suite alone: %#', (files) => {
    const { draft } = app({}, files);
    expect([draft.node, draft.suite.env, draft.env]).toEqual(['22 || 24', { FLAG: '1' }, undefined]);
  });

  it('gives a seed the variable that allows it', () => {
    const { draft } = app(
      {
        dependencies: { mysql2: '3' },
        scripts: { start: 'node src/a.js', 'db:seed': 'node --env-file=.env seed.js', test: 'jest' },
      },
      {
        '.env.example': 'MAY_SEED=0',
        ...workflow('jobs:\n  a:\n    steps: [{ run: npm run db:seed && npm test, env: { MAY_SEED: 1 } }]'),
      },
    );
    expect(draft).toMatchObject({
      install: 'touch .env && npm install',
      seed: 'MAY_SEED=1 node --env-file=.env seed.js',
      env: { MAY_SEED: '0' },
    });
  });

  it('that is malformed is passed over', () => expect(app({}, workflow('jobs: [')).missing).toEqual([]));
});

it("takes a suite's variables from tox.ini, and keeps 3.10 apart from 3.1", () => {
  const { draft } = detect({
    ...FLASK,
    'tox.ini':
      '[testenv]\nsetenv =\n  FAKE_CACHE = 1\n  OUT = {envdir}\ndeps = freezegun\ncommands = pytest {posargs}\n',
    ...workflow(
      'jobs:\n  a:\n    strategy: { matrix: { py: [3.10, 3.9] } }\n    steps:\n      - { run: tox, with: { python-version: "${{ matrix.py }}" } }',
    ),
  });
  expect([draft.suite.env, draft.python]).toEqual([{ FAKE_CACHE: '1' }, '>=3.9 <=3.10']);
  expect(draft.install).toMatch(/ freezegun$/);
});

it.each([
  [{ Makefile: 'ENTRY = src/b.js\nrun: deps\n\t@node $(ENTRY)\n' }],
  [{ Dockerfile: 'FROM node:22\nCMD ["node", \\\n "src/b.js"]' }],
  [{ Dockerfile: 'FROM node:22\nCMD ./boot.sh', 'boot.sh': '#!/bin/sh\nset -e\nexec node src/b.js' }],
])('starts as %j does', (files) =>
  expect(app({ scripts: { test: 'jest' } }, { 'src/b.js': '', ...files }).draft.start).toBe('node src/b.js'),
);

it("takes a container's health check for `ready`", () => {
  const Dockerfile = 'FROM node\nHEALTHCHECK --interval=5s CMD curl http://localhost:3000/v2/alive';
  expect(app({}, { Dockerfile }).readyPaths[0]).toBe('/v2/alive');
});

describe('services', () => {
  it.each([
    [{ mongoose: '8', nodemailer: '6' }, {}, ['mongodb', 'smtp']],
    [{ mysql2: '3', ioredis: '5' }, {}, ['mysql', 'redis']],
    [{ pg: '8', mysql2: '3' }, { '.env.example': 'DB_DIALECT=mysql' }, ['mysql']],
    [{ pg: '8', sqlite3: '5' }, { '.env.example': 'DATABASE_URL=file:dev.db' }, undefined],
    [{ pg: '8', mysql2: '3' }, { 'compose.yaml': 'services: { db: { image: mariadb:11 } }' }, ['mysql']],
    [{ redis: '5' }, { 'src/cache.js': 'const on = !!process.env.REDIS_URL;' }, undefined],
  ])('for %j and %j', (dependencies, files, services) =>
    expect(app({ dependencies }, files).draft.services).toEqual(services),
  );

  it("are mapped to the app's split variables, and to the driver that it has", () => {
    const example =
      'DEV_DB_HOSTNAME=db\nDEV_DB_NAME=shop\nDEV_DB_USERNAME=root\nDEV_DB_PASSWORD=\nDEV_DB_DIALECT=mysql\nDB_SSL=true';
    expect(app({ dependencies: { pg: '8' } }, { '.env.example': example }).draft.env).toEqual({
      DEV_DB_HOSTNAME: '$PGHOST',
      DEV_DB_NAME: '$PGDATABASE',
      DEV_DB_USERNAME: '$PGUSER',
      DEV_DB_PASSWORD: '$PGPASSWORD',
      DEV_DB_DIALECT: 'postgres',
      DB_SSL: 'false',
    });
  });

  it('replace the servers of a tracked .env, and are found in the code too', () => {
    const { draft } = app(
      { dependencies: { mongoose: '8', bullmq: '5', nodemailer: '6' } },
      {
        '.env':
          'STORE=mongodb+srv://me:secret@cluster.example.net/shop?w=1\nMAIL_HOST=smtp.example.com\nTITLE=Shop',
        'src/jobs.js': 'connect(process.env.QUEUE_REDIS_HOST, process.env.GEO_DATABASE_URL)',
      },
    );
    expect(draft.env).toEqual({
      STORE: 'mongodb://$MONGODB_HOST:$MONGODB_PORT/shop',
      MAIL_HOST: '$SMTP_HOST',
      QUEUE_REDIS_HOST: '$REDIS_HOST',
    });
  });

  it("give SQLAlchemy's URL its driver", () => {
    const { draft } = detect({
      ...FLASK,
      'requirements.txt': 'flask\nsqlalchemy\nasyncpg',
      'db.py': 'create_async_engine(os.environ["DATABASE_URL"])',
    });
    expect(draft.env.DATABASE_URL).toBe(
      'postgresql+asyncpg://$PGUSER:$PGPASSWORD@$PGHOST:$PGPORT/$PGDATABASE',
    );
  });
});

describe('env', () => {
  it('keeps files inside the copy, and gives the suite its own test settings', () => {
    const { draft } = app(
      {},
      {
        '.env.example':
          'DATABASE_URL=file:dev.db\nOTHER=sqlite:////var/lib/a.db\nUPLOADS=/app/uploads\nNEW=./absent/b.sqlite',
        '.env.test': 'DATABASE_URL=file:test.db',
      },
    );
    expect([draft.env, draft.suite.env]).toEqual([
      {
        DATABASE_URL: 'file:dev.db',
        OTHER: 'sqlite:///$DATA_DIR/a.db',
        UPLOADS: '$DATA_DIR/uploads',
        NEW: '$DATA_DIR/b.sqlite',
      },
      { DATABASE_URL: 'file:test.db' },
    ]);
  });

  it('takes a local value from a later example, and none from production', () => {
    const files = {
      '.env.example': 'API=https://api.example.com',
      '.env.example-e2e': 'API=http://localhost:8080/api',
      '.env.production.example': 'LIVE=1',
    };
    expect(app({}, files).draft.env).toEqual({ API: 'http://localhost:8080/api' });
  });

  it('gives a secret that only the code names, unless that has a default', () => {
    const code = "sign(process.env.JWT_SECRET, process.env.SESSION_SECRET || 'a', process.env.STRIPE_SECRET)";
    expect(Object.keys(app({}, { 'src/b.js': code }).draft.env)).toEqual(['JWT_SECRET']);
  });

  it('lifts rate limits for the start, and not for the tests', () => {
    const { draft } = app(
      {},
      {
        '.env.example': 'RATE_LIMIT_MAX=4\nRATE_LIMIT_WINDOW_MS=1000\nCOOKIE_SECURE=true',
        'src/b.js':
          'const { RATE_LIMIT_MAX, RATE_LIMIT_WINDOW_MS, COOKIE_SECURE } = process.env; if (process.env.FORCE_SSL) go()',
      },
    );
    expect([draft.start, draft.env.RATE_LIMIT_MAX]).toEqual([
      'RATE_LIMIT_MAX=1000000 COOKIE_SECURE=false node src/a.js',
      '4',
    ]);
  });
});

it.each([
  [{ 'drizzle-kit': '1' }, { 'drizzle.config.ts': "dialect: 'sqlite'" }, 'drizzle-kit push --force'],
  [{ 'drizzle-kit': '1' }, { 'drizzle.config.ts': '', 'db/meta/_journal.json': '' }, 'drizzle-kit migrate'],
  [{ knex: '3', sqlite3: '5' }, { 'db/knexfile.js': '' }, 'knex migrate:latest --knexfile db/knexfile.js'],
  [{ 'sequelize-cli': '6', pg: '8' }, { 'migrations/1.js': '' }, 'sequelize-cli db:migrate'],
  [
    { typeorm: '0.3', mysql2: '3' },
    { 'src/migrations/1.ts': '', 'src/source.ts': 'new DataSource({})' },
    'typeorm-ts-node-commonjs migration:run -d src/source.ts',
  ],
  [
    { prisma: '6' },
    {
      'prisma/schema.prisma': 'datasource db { provider = "sqlite" }',
      'prisma/migrations/1/migration.sql': '',
    },
    'prisma migrate deploy',
  ],
])('migrates with %j', (dependencies, files, migrate) =>
  expect(app({ dependencies }, files).draft.migrate).toBe(migrate),
);

describe('Node layouts', () => {
  it('builds workspaces in the order of their dependencies, and runs no watcher', () => {
    const library = (name: string, dependencies = {}) => ({
      name,
      main: 'dist/i.js',
      scripts: { build: 'tsc' },
      dependencies,
    });
    const { draft } = detect({
      'package.json': { workspaces: ['packages/*'] },
      'packages/server/package.json': {
        scripts: {
          dev: '$npm_execpath run dev:node',
          'dev:node': 'tsx --watch src/i.ts | pretty',
          test: 'vitest',
        },
        dependencies: { a: '*' },
      },
      'packages/server/src/i.ts': 'listen(process.env.PORT)',
      'packages/a/package.json': library('a', { c: '*' }),
      'packages/b/package.json': library('b'),
      'packages/c/package.json': library('c', { b: '*' }),
    });
    expect([draft.start, draft.build.match(/cd \S+/g)]).toEqual([
      'tsx src/i.ts',
      ['cd ../b', 'cd ../c', 'cd ../a'],
    ]);
  });

  it('takes the API for the address of pages that have no proxy to it', () => {
    const { draft, besidePorts } = app(
      { scripts: { start: 'concurrently vite "node src/a.js"', test: 'jest' } },
      { '.env': 'VITE_BACKEND_PORT=3001', 'vite.config.js': 'server: { port: 3000 }' },
    );
    expect([draft.port, draft.ports, besidePorts]).toEqual([3001, [3000], [3000]]);
  });

  it('runs what pm2 would', () => {
    const { draft } = app(
      { scripts: { start: 'pm2 start apps.config.json --no-daemon' } },
      { 'apps.config.json': { apps: [{ script: 'src/a.js' }] } },
    );
    expect(draft.start).toBe('node src/a.js');
  });

  it('runs Playwright in Chromium alone', () => {
    const config =
      "projects: [{ name: 'setup' }, { name: 'chromium' }, { name: 'firefox' }, { name: 'Mobile Safari' }]";
    expect(app({ scripts: {} }, { 'playwright.config.ts': config }).draft.suite.command).toBe(
      'playwright test --project=setup --project=chromium',
    );
  });

  it("installs past a contributor's mirror, a lost Yarn release and Cypress's download", () => {
    const lock = [
      'usual.test/a/-/a-1',
      'usual.test/b/-/b-1',
      'mirror.test/c/-/c-1',
      'private.test/@me/d/-/d-1',
    ].map((url) => `resolved "https://${url}.tgz"`);
    const { draft } = app(
      { dependencies: { cypress: '13' } },
      { 'yarn.lock': lock.join('\n'), '.yarnrc': 'yarn-path ".yarn/a.cjs"' },
    );
    expect(draft.install).toMatch(/^sed -e "s#https:\/\/mirror.test\/#https:\/\/usual.test\/#" yarn.lock /);
    expect(draft.env).toEqual({ YARN_IGNORE_PATH: '1', CYPRESS_INSTALL_BINARY: '0' });
  });
});

describe('Python layouts', () => {
  it("keeps Django on its own SQLite, with its own runner and the Procfile's static files", () => {
    const { draft } = detect({
      'requirements.txt': 'django\npsycopg2-binary',
      'manage.py': '',
      'site/settings.py': "DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3'}}",
      Procfile: 'web: python manage.py collectstatic --no-input && gunicorn site.wsgi',
      'runtime.txt': 'python-3.10.2',
      'site/tests.py': 'class A(TestCase):\n    def test_a(self): pass',
    });
    expect([draft.services, draft.python, draft.build, draft.suite.command]).toEqual([
      undefined,
      '3.10',
      '.venv/bin/python manage.py collectstatic --no-input',
      '.venv/bin/python "$UNITTEST_JUNIT" manage.py test --noinput',
    ]);
  });

  it("follows a uv workspace to its member, and CI's shell script to the seed", () => {
    const { draft } = detect({
      'pyproject.toml': '[tool.uv.workspace]\nmembers = ["backend"]',
      'uv.lock': '',
      '.env': 'POSTGRES_SERVER=localhost',
      'backend/pyproject.toml':
        '[project]\nrequires-python = ">=3.10,<4.0"\ndependencies = ["fastapi", "uvicorn", "psycopg"]\n[dependency-groups]\ndev = ["pytest"]',
      'backend/alembic.ini': '',
      'backend/app/main.py': 'app = FastAPI()',
      'backend/app/initial_data.py': '',
      'backend/scripts/first.sh': 'set -e\n# Data\npython app/initial_data.py',
      'backend/tests/test_a.py': 'def test_a(): pass',
      ...workflow(
        'jobs:\n  a:\n    defaults: { run: { working-directory: backend } }\n    steps: [{ run: uv run bash scripts/first.sh }, { run: uv run pytest }]',
      ),
    });
    expect(draft).toMatchObject({
      dir: 'backend',
      python: '>=3.10 <4.0',
      python_tools: ['uv'],
      install:
        'UV_PROJECT_ENVIRONMENT="$PWD/.venv" uv sync --frozen --no-install-workspace --project backend --group dev',
      migrate: '../.venv/bin/python -m alembic upgrade head',
      seed: '../.venv/bin/python app/initial_data.py',
      env: { POSTGRES_SERVER: '$PGHOST' },
    });
  });

  it("installs from Poetry's lock file, without the project itself", () => {
    const { draft } = detect({
      ...FLASK,
      'requirements.txt': '',
      'poetry.lock': '',
      'pyproject.toml': '[tool.poetry.dependencies]\npython = "^3.11"\nflask = "*"',
    });
    expect(draft).toMatchObject({
      python: '^3.11',
      python_tools: ['poetry'],
      install: expect.stringContaining('poetry install --no-root'),
    });
  });
});

it.each([
  [{ dependencies: { shared: 'file:../shared' } }, 'install', 'shared from file:../shared'],
  [{ dependencies: { shared: 'workspace:*' } }, 'install', 'shared from workspace:*'],
  [{ dependencies: { mssql: '11' } }, 'env', 'mssql'],
  [{ scripts: { start: 'deno run src/a.js' } }, 'start', 'deno'],
])('knows without an install that %j cannot run', (manifest, key, cause) =>
  expect(app(manifest).fatal).toEqual([{ key, message: expect.stringContaining(cause) }]),
);

it.each([
  [{ test: 'jest --testPathIgnorePatterns=slow', 'test:slow': 'jest slow' }],
  [{ test: 'jest unit', 'test:slow': 'jest slow' }],
  [{ test: 'jest', 'test:e2e': 'jest --testRegex e2e' }],
  [{ test: 'jest', 'api-test': 'mocha' }],
])('loses no tests of %j', (scripts) => expect(app({ scripts }).draft.suite).toHaveLength(2));

it("runs a Django app's plain test functions, and its tests at the top", () => {
  const { draft } = detect({ 'requirements.txt': 'django', 'src/manage.py': '', ...PYTHON_TESTS });
  expect([draft.dir, draft.suite.command]).toEqual([
    'src',
    expect.stringMatching(/-m pytest .* \. \.\.\/tests$/),
  ]);
});

it('keeps the index and the included files of requirements that name the project', () => {
  const { draft } = detect({
    ...FLASK,
    'requirements.txt': '--extra-index-url https://index.test/simple\n-r more/prod.txt\n-e .\npytest',
    'more/prod.txt': 'flask',
  });
  expect(draft.install).toMatch(/install --extra-index-url https:\/\/index.test\/simple flask pytest$/);
});

it('runs no install hook that migrates', () => {
  const scripts = { postinstall: 'npm run up', up: 'knex migrate:latest' };
  expect(app({ scripts }).draft.install).toBe('npm install --ignore-scripts');
});

it('tells a folder from the path of a URL', () =>
  expect(app({}, { '.env.example': 'LOGIN_REDIRECT=/home\nSTORE=/Volumes/disk/up' }).draft.env).toEqual({
    LOGIN_REDIRECT: '/home',
    STORE: '$DATA_DIR/up',
  }));

it('refuses a database file that all copies would share', () =>
  expect(app({}, { 'src/db.js': "open('/tmp/shop.db')" }).fatal).toEqual([
    { key: 'env', message: expect.stringContaining('/tmp/shop.db') },
  ]));

it('runs no folder of tests twice', () => {
  const scripts = { test: 'mocha --recursive tests', 'test:api': 'mocha tests/api' };
  expect(app({ scripts }, { 'tests/api/a.js': '' }).draft.suite).toMatchObject({ runner: 'junit' });
});
