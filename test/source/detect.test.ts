import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { HostFile } from '../../src/contract/host.ts';
import { InputError } from '../../src/lab/core/util/errors.ts';
import { hostFileText } from '../../src/lab/source/detect/host-text.ts';
import { dataPathsOf } from '../../src/lab/source/detect/routes.ts';
import { scopeOf } from '../../src/lab/source/host/scope.ts';
import { app, detect, treeWith } from '../support/detect.ts';

describe('install', () => {
  it.each([
    [{}, 'npm install', undefined],
    [{ 'package-lock.json': '{}' }, 'npm ci', undefined],
    [{ 'pnpm-lock.yaml': "lockfileVersion: '6.0'\r\n" }, 'pnpm install --frozen-lockfile', 'pnpm@8'],
    [{ 'pnpm-lock.yaml': "lockfileVersion: '9.0'" }, 'pnpm install --frozen-lockfile', 'pnpm@9'],
    [
      { 'pnpm-lock.yaml': "lockfileVersion: '9.0'", 'pnpm-workspace.yaml': 'onlyBuiltDependencies: [a]' },
      'pnpm install --frozen-lockfile',
      'pnpm@10',
    ],
    [{ 'yarn.lock': '# yarn lockfile v1' }, 'yarn install --frozen-lockfile', 'yarn@1'],
    [{ 'yarn.lock': '__metadata:\n  version: 8' }, 'yarn install --immutable', 'yarn@4'],
  ])('follows %j', (files, install, manager) => {
    const { draft } = app({}, files);
    expect([draft.install, draft.package_manager]).toEqual([install, manager]);
  });

  it('believes packageManager over a stray lock file', () => {
    const { draft } = app({ packageManager: 'pnpm@10.4.1+sha512.ab' }, { 'package-lock.json': '{}' });
    expect(draft).toMatchObject({
      package_manager: 'pnpm@10.4.1',
      install: 'pnpm install --no-frozen-lockfile',
    });
  });

  it('is left out with no dependencies', () =>
    expect(app({ dependencies: {} }).draft).not.toHaveProperty('install'));
});

it.each([
  [{}, {}, undefined],
  [{ engines: { node: '>=22.12' } }, {}, '>=22.12'],
  [{ engines: { node: '>=18' } }, { '.nvmrc': 'v20.11.1\r\n' }, '^20.11.1'],
  [{ engines: { node: '>=22.12' } }, { '.node-version': '22' }, '22 >=22.12'],
  [{}, { '.nvmrc': 'lts/jod' }, '22'],
  [{}, { '.nvmrc': 'lts/*' }, undefined],
  [{}, { '.tool-versions': 'python 3.12\nnodejs 22.1.0' }, '^22.1.0'],
  [{ volta: { node: '24.1.0' } }, {}, '^24.1.0'],
])('node for %j and %j', (manifest, files, node) => expect(app(manifest, files).draft.node).toBe(node));

it('takes source, and no build output, tool or test', () => {
  const source = ['main.js', 'views/a.ejs', 'public/a.js', '(shop)/page.tsx', 'src/build/a.js'];
  const others = [
    'dist/a.js',
    'lib/a.js',
    'scripts/a.js',
    'vite.config.js',
    'test/a.js',
    '.github/a.js',
    'docs/a.html',
  ];
  const files = Object.fromEntries([...source, ...others].map((path) => [path, '']));
  const { draft } = app({}, { ...files, 'tsconfig.json': { compilerOptions: { outDir: './lib' } } });
  expect(Object.keys(files).filter(scopeOf(HostFile.parse(draft)).isSource)).toEqual(source);
});

it('takes only harmless example values into env', () => {
  const example = `PORT=3000\nDATABASE_URL=x\nBLANK=\nTITLE="My shop" # shown\nJWT_SECRET=changeme\nNODE_ENV=production
HOOK=https://hooks.example.com/a\nCACHE=redis://localhost:6379\nHOST=0.0.0.0\n`;
  expect(app({ dependencies: { next: '16' } }, { '.env.example': example }).draft.env).toEqual({
    TITLE: 'My shop',
    JWT_SECRET: expect.stringMatching(/^not-a-secret/),
    HOST: '127.0.0.1',
    NEXT_TELEMETRY_DISABLED: '1',
  });
});

describe('PostgreSQL', () => {
  it('runs SQL migrations in order, then the seed', () => {
    const files = {
      'migrations/10_b.sql': '',
      'migrations/2_a.sql': '',
      'migrations/2_a.down.sql': '',
      'db/seed.sql': '',
    };
    expect(app({ dependencies: { pg: '8' } }, files).draft).toMatchObject({
      services: ['postgres'],
      migrate: expect.stringMatching(/^psql .* -f migrations\/2_a.sql -f migrations\/10_b.sql$/),
      seed: expect.stringMatching(/-f db\/seed.sql$/),
    });
  });

  it("prefers the app's scripts", () => {
    const scripts = { 'db:migrate': 'knex migrate:latest', 'db:migrate:undo': 'no', seed: 'knex seed:run' };
    expect(app({ dependencies: { pg: '8' }, scripts }).draft).toMatchObject({
      migrate: 'knex migrate:latest',
      seed: 'knex seed:run',
    });
  });

  it.each([
    ['postgresql', ['postgres']],
    ['sqlite', undefined],
  ])("follows Prisma's provider %s", (provider, services) => {
    const { draft } = app(
      { dependencies: { prisma: '6' } },
      { 'prisma/schema.prisma': `datasource db {\n provider = "${provider}"\n}` },
    );
    expect([draft.services, draft.build]).toEqual([services, 'prisma generate']);
  });
});

describe('layout', () => {
  const server = { scripts: { start: 'node a.js', test: 'jest' }, dependencies: { express: '5' } };

  it('finds an app in a subfolder', () => {
    const { draft } = detect({
      'my server/package.json': server,
      'my server/package-lock.json': '{}',
      'my server/a.js': '',
    });
    expect(draft).toMatchObject({
      dir: 'my server',
      install: "(cd 'my server' && npm ci)",
      source: ['my server/a.js'],
    });
    expect(draft.suite).not.toHaveProperty('dir');
  });

  it('follows scripts into workspaces, and keeps a second server on its own port', () => {
    const { draft } = detect({
      'package.json': {
        workspaces: ['apps/*'],
        scripts: {
          dev: 'concurrently "npm start -w api" "npm run dev -w apps/web"',
          test: 'npm test --workspaces',
        },
      },
      'apps/api/package.json': { name: 'api', ...server },
      'apps/api/a.js': 'app.listen(process.env.PORT || 4000)',
      'apps/web/package.json': { scripts: { dev: 'vite', test: 'vitest' } },
      'apps/web/src/a.js': '',
      'apps/web/vite.config.js': "server: { proxy: { '/api': 'http://localhost:4000' } }",
    });
    expect(draft).toMatchObject({
      dir: 'apps/web',
      install: 'npm install',
      start: expect.stringMatching(/^\{ \(cd \.\.\/api .* env -u PORT node a.js\) & \} && vite --host/),
      ports: [4000],
      suite: [{ name: 'apps/api jest', dir: 'apps/api' }, { name: 'apps/web vitest' }],
      source: ['apps/api/a.js', 'apps/web/src/**'],
    });
  });
});

describe('Python', () => {
  const tests = { 'tests/test_a.py': 'def test_a(): pass' };
  const PIP = 'python3 -m venv .venv && .venv/bin/python -m pip install';

  it('starts Flask, and adds pytest', () => {
    expect(
      detect({ 'requirements.txt': 'Flask==3.0\n', 'app.py': 'app = Flask(__name__)', ...tests }).draft,
    ).toMatchObject({
      install: `${PIP} -r requirements.txt pytest`,
      start: '.venv/bin/python -m flask --app app:app run --no-reload --host 127.0.0.1 --port "$PORT"',
      suite: {
        runner: 'junit',
        command: '.venv/bin/python -m pytest --junitxml="$REPORT_FILE" --continue-on-collection-errors',
      },
      source: ['app.py'],
    });
  });

  it('never installs the project itself', () => {
    const { draft } = detect({
      'requirements.txt': '-e .[test]\nhttpx\n',
      'pyproject.toml':
        '[project]\nname = "shop"\ndependencies = ["fastapi>=0.1"]\noptional-dependencies.test = ["pytest", "shop[x]"]',
      'src/shop/main.py': 'api = FastAPI()',
      ...tests,
    });
    expect(draft).toMatchObject({
      install: `${PIP} httpx 'fastapi>=0.1' pytest uvicorn`,
      start: expect.stringContaining('-m uvicorn shop.main:api '),
      env: { PYTHONPATH: 'src:.' },
    });
  });

  it("reads Poetry's tables, and migrates Django", () => {
    const { draft } = detect({
      'pyproject.toml':
        '[tool.poetry.dependencies]\npython = "^3.11"\ndjango = "^5.1"\npsycopg = { version = "~3.2", extras = ["binary"] }',
      'manage.py': '',
    });
    expect(draft).toMatchObject({
      install: `${PIP} 'django>=5.1,<6' 'psycopg[binary]>=3.2,<3.3'`,
      services: ['postgres'],
      migrate: '.venv/bin/python manage.py migrate --noinput',
    });
  });

  it('needs no venv without requirements', () => {
    const { draft } = detect({ 'server.py': 'HTTPServer(("", 8123), Handler).serve_forever()', ...tests });
    expect([draft.install, draft.start, draft.port]).toEqual([undefined, 'python3 server.py', 8123]);
  });
});

describe('routes', () => {
  const files = {
    'src/a.js': `import notes from './notes.js';\napp.use('/api/notes', notes);\napp.get('/healthz', h); app.get('/logout', h); app.get('/app.css', h);`,
    'src/notes.js': `router.get('/', h); router.get('/:id', h); router.post('/new', h); router.get('/recent', h);`,
    'app/(shop)/orders/route.ts': 'export function GET() {}',
    'app/orders/[id]/route.ts': 'export function GET() {}',
    'views.py': `@app.route('/pay', methods=['POST'])\n@app.route('/bills', methods=['GET', 'POST'])`,
    'test/a.js':
      'fetch(`${base}/tags?limit=1`); fetch(`/tags/${id}`); request(app).get("/notes/7"); fetch("//example.com/a")',
    'README.md': 'curl http://localhost:3000/users',
    'db.json': { $schema: 'x', posts: [] },
  };

  it('that show data are parameterless GETs', () => {
    expect(dataPathsOf(treeWith(files)).sort()).toEqual([
      '/api/notes',
      '/api/notes/recent',
      '/bills',
      '/orders',
      '/posts',
      '/tags',
      '/users',
    ]);
  });

  it('that tell of health come first for ready', () => {
    const { readyPaths } = detect(files);
    expect(readyPaths.slice(0, 3)).toEqual(['/healthz', '/', '/api/notes']);
  });

  it('are 20 at most', () => {
    const many = Array.from({ length: 30 }, (_, index) => `app.get('/list${index}', h);`).join('\n');
    expect(dataPathsOf(treeWith({ 'a.js': many }))).toHaveLength(20);
  });
});

describe('the host file', () => {
  it('shows what is missing as examples that work once uncommented', () => {
    const detected = detect({ 'README.md': '' }, '(Café) app');
    expect(detected.missing.map(({ key }) => key)).toEqual(['start', 'suite', 'source']);
    const text = hostFileText(detected);
    expect(parse(text)).toEqual({ version: 1, name: 'Café- app' });
    expect(HostFile.parse(parse(text.replace(/^# (?![A-Z]|$)/gm, ''))).start).toBe('node server.js');
  });

  it.each([
    ['package.json', '{'],
    ['pyproject.toml', '[a'],
  ])('names a malformed %s', (path, text) => {
    const attempt = () => detect({ [path]: text, 'app.py': '' });
    expect(attempt).toThrow(InputError);
    expect(attempt).toThrow(path);
  });

  it('is valid but for what is missing, whatever package.json holds', () => {
    const word = fc.oneof(
      fc.string({ maxLength: 6 }),
      fc.constantFrom(
        ...'npm yarn run test start jest node --test nodemon --exec concurrently run-p npx cd -w && & | " ${ A=1 --'.split(
          ' ',
        ),
      ),
    );
    const script = fc.array(word, { maxLength: 7 }).map((words) => words.join(' '));
    const manifest = fc.record(
      {
        name: fc.oneof(fc.string({ unit: 'grapheme', maxLength: 100, size: 'max' }), fc.jsonValue()),
        scripts: fc.dictionary(
          fc.constantFrom('start', 'dev', 'test', 'pretest', 'build', 'prepare'),
          script,
        ),
        workspaces: fc.oneof(fc.array(fc.string()), fc.jsonValue()),
        engines: fc.record({ node: fc.string() }),
        packageManager: fc.string().map((text) => `pnpm@9${text}`),
        dependencies: fc.constantFrom({ a: '1' }, null, []),
        bin: fc.jsonValue(),
      },
      { requiredKeys: ['scripts'] },
    );
    fc.assert(
      fc.property(manifest, fc.string(), (content, folder) => {
        const detected = detect({ 'package.json': content, 'web/package.json': {} }, folder);
        const written: unknown = parse(hostFileText(detected));
        expect(written).toEqual(detected.draft);
        const faults = HostFile.safeParse(written).error?.issues.map(({ path }) => path[0]) ?? [];
        expect(faults).toEqual(detected.missing.map(({ key }) => key));
      }),
      { seed: 1, numRuns: 400 },
    );
  });
});
