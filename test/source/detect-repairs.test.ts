import { expect, it } from 'vitest';
import { detectHost } from '../../src/lab/source/detect/detect.ts';
import { repairsFor } from '../../src/lab/source/detect/repair/repairs.ts';
import { treeWith } from '../support/detect.ts';

const NODE_APP = {
  'package.json': {
    scripts: {
      start: 'node src/a.js',
      dev: 'tsx src/a.js',
      build: 'tsc',
      test: 'jest',
      'db:migrate': 'node up.js',
    },
    dependencies: { pg: '8', bcrypt: '5' },
  },
  'package-lock.json': '{}',
  '.env.example': 'VITE_APP_PAY_URL=https://pay.example.com',
  'src/a.js': 'listen(process.env.PORT, process.env.MAPS_KEY, process.env.NODE_ENV, status.BAD_REQUEST)',
};
const PYTHON_APP = {
  'requirements.txt': 'flask\npsycopg2==2.8',
  'app.py': 'app = Flask(__name__)\nclass Settings(BaseSettings):\n    admin_email: str',
  'test_a.py': 'def test_a(): pass',
};

/** The host file after the first repair for this output. */
function repaired(files, stage, output) {
  const tree = treeWith(files);
  const detected = detectHost(tree, 'shop');
  const [repair] = repairsFor({
    tree,
    detected,
    adjustments: {},
    stage,
    output,
    timedOut: false,
    failed: 1,
    poor: true,
  });
  return repair && detectHost(tree, 'shop', repair.adjust).draft;
}

it.each([
  ['install', 'npm error code ERESOLVE', { install: 'npm ci --legacy-peer-deps' }],
  ['install', 'your package.json and package-lock.json are in sync', { install: 'npm install' }],
  [
    'install',
    'npm error command failed\nsh -c node download.js',
    { install: 'npm ci --ignore-scripts && npm rebuild bcrypt' },
  ],
  ['install', 'make: *** [a.o] Error 1', { node: '18' }],
  ['start', 'node: bad option: --experimental-strip-types', { node: '22' }],
  ['start', "Error: Cannot find module '/app/dist/a.js'", { build: 'npm run build' }],
  ['start', 'Error: connect ECONNREFUSED 127.0.0.1:6379', { services: ['postgres', 'redis'] }],
  ['migrate', 'error: role "shop" does not exist', { database_users: ['shop'] }],
  ['suite', 'error: database "shop_test" does not exist', { databases: ['shop_test'] }],
  ['done', 'relation "users" does not exist', { migrate: 'node up.js && NODE_ENV=test node up.js' }],
  ['start', '"NODE_ENV" is required', { start: 'NODE_ENV=development node src/a.js' }],
  [
    'start',
    '"path": ["MAPS_KEY"],\n"message": "Required"',
    { env: { MAPS_KEY: expect.stringMatching(/^not-a-secret/) } },
  ],
  [
    'suite',
    'missing or invalid:\n- PAY_URL: Required',
    { env: { VITE_APP_PAY_URL: 'https://service.invalid' } },
  ],
  [
    'suite',
    "MISSING DEP  Can not find dependency 'jsdom'",
    { install: 'npm ci && npm install --no-save jsdom@26' },
  ],
  ['start', 'Segmentation fault', { start: 'tsx src/a.js' }],
])('at %s, %j', (stage, output, expected) =>
  expect(repaired(NODE_APP, stage, output)).toMatchObject(expected),
);

it.each([
  [
    'install',
    'Error: pg_config executable not found.',
    { install: expect.stringContaining('flask psycopg2-binary pytest') },
  ],
  ['install', 'issues with old (6.0)\n - not supporting PEP 517 builds', { python: '3.9' }],
  ['install', 'Failed building wheel for old', { python: '3.9' }],
  ['start', "No module named 'pkg_resources'", { install: expect.stringContaining("'setuptools<81'") }],
  [
    'start',
    '1 validation error for Settings\nadmin_email\n  Field required',
    { env: { ADMIN_EMAIL: 'app@example.com' } },
  ],
])('in Python at %s, %j', (stage, output, expected) =>
  expect(repaired(PYTHON_APP, stage, output)).toMatchObject(expected),
);

it('installs no package on the word of an error', () => {
  expect(repaired(PYTHON_APP, 'done', "No module named 'reqeusts'")).toBeUndefined();
  expect(repaired(NODE_APP, 'done', "Cannot find package 'constructor'")).toBeUndefined();
});

it('takes no constant in a code frame for a variable', () =>
  expect(repaired(NODE_APP, 'done', 'Expected: 400\n> 12 |  expect(status.BAD_REQUEST)')).toBeUndefined());
