// Repairs of the install and of the versions of Node and Python.
import semver from 'semver';
import type { InstallOption } from '../adjustments.ts';
import { captures, unique } from '../files.ts';
import { testedNodes, testedPythons } from '../versions.ts';
import { asGuesses, repairIf, type RepairRule } from './repair.ts';

const UNREACHABLE = /ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ECONNRE|Could not resolve host|\b40[13]\b/;

const INSTALL_OPTIONS: [InstallOption, RegExp, string][] = [
  ['legacy-peer-deps', /ERESOLVE/, 'installs with --legacy-peer-deps'],
  [
    'unlocked',
    /are in sync|OUTDATED_LOCKFILE|LOCKFILE_(CONFIG_MISMATCH|BREAKING)|lockfile (needs to be updated|would have been modified)|changed significantly|lock file is not compatible|Failed to parse `uv\.lock`|EINTEGRITY/,
    'installs without holding to the lock file, which does not fit the manifest',
  ],
  [
    'ignore-engines',
    /engine "?node"? is incompatible|UNSUPPORTED_ENGINE|notsup/,
    'installs whatever Node a package asks for',
  ],
  ['binary-psycopg2', /pg_config|libpq-fe\.h/, 'installs psycopg2 from its wheel'],
];

const installOptions: RepairRule = ({ stage, output, tree }) => {
  if (stage !== 'install') return [];
  const lockNamesRegistry = [...tree.keys()].some((path) => /(yarn\.lock|package-lock\.json)$/.test(path));
  return [
    ...INSTALL_OPTIONS.flatMap(([option, pattern, change]) =>
      repairIf(pattern.test(output), change, { install: [option] }),
    ),
    ...repairIf(
      lockNamesRegistry && UNREACHABLE.test(output) && /\/-\/[\w.-]+\.tgz/.test(output),
      "installs from this machine's registry, in place of the lock file's",
      { install: ['configured-registry'] },
    ),
  ];
};

/** This rule comes after `nodeVersion`, because another Node may build what this one cannot. */
const withoutInstallScripts: RepairRule = ({ stage, output }) =>
  repairIf(
    stage === 'install' && /postinstall|preinstall|prepare|command failed|ELIFECYCLE|YN0009/i.test(output),
    'installs without the scripts of packages',
    { install: ['ignore-scripts'] },
  );

const NEEDS_NEWER_NODE =
  /bad option: --|ERR_UNKNOWN_BUILTIN_MODULE|ERR_REQUIRE_ESM|Unknown file extension "\.ts"|requires? (at least )?Node|Node(\.js)? (version )?\S+ or (higher|later)|Could not find '[^']*\*/i;
const NEEDS_OLDER_NODE =
  /\berror: .*\bv8::|make: \*\*\*|Unexpected identifier 'assert'|SlowBuffer|reading 'prototype'/;

const nodeVersion: RepairRule = ({ output, tree, detected }) => {
  const expected = /Expected version:? "?([^"\n]+?)"?(\. Got|\n)/.exec(output)?.[1];
  const tested = testedNodes({ tree });
  const versions = [
    ...(expected && semver.validRange(expected) ? [expected] : []),
    ...(NEEDS_NEWER_NODE.test(output) ? ['22', '24'] : []),
    ...(NEEDS_OLDER_NODE.test(output) ? [...tested, '18', '16'] : []),
  ];
  return [
    ...repairIf(/ERR_OSSL_EVP_UNSUPPORTED/.test(output), "allows OpenSSL's older algorithms", {
      env: { NODE_OPTIONS: '--dns-result-order=ipv4first --openssl-legacy-provider' },
    }),
    ...unique(versions)
      .filter((node) => node !== detected.draft.node)
      .flatMap((node) => repairIf(true, `asks for Node ${node}`, { node })),
  ];
};

/** Modules that apps use without listing them, and the package of each. No other name in an error is ever installed. */
const UNLISTED_MODULES: Record<string, string> = {
  pkg_resources: "'setuptools<81'",
  distutils: 'setuptools',
  dotenv: 'python-dotenv',
  httpx: 'httpx',
  requests: 'requests',
  mock: 'mock',
  faker: 'faker',
  factory: 'factory-boy',
  freezegun: 'freezegun',
  greenlet: 'greenlet',
  email_validator: 'email-validator',
  pytest_asyncio: 'pytest-asyncio',
  coverage: 'coverage',
};
const PLUGINS: [RegExp, string][] = [
  [/unrecognized arguments:.*--(no-)?cov/, 'pytest-cov'],
  [/unrecognized arguments:.* -n\b/, 'pytest-xdist'],
  [/async def functions are not natively supported/, 'pytest-asyncio'],
  [/fixture 'mocker' not found/, 'pytest-mock'],
];

const pythonPackages: RepairRule = ({ output }) => {
  const packages = unique([
    ...captures(output, /No module named '(\w+)/g).flatMap(
      (name) => (Object.hasOwn(UNLISTED_MODULES, name) && UNLISTED_MODULES[name]) || [],
    ),
    ...PLUGINS.flatMap(([pattern, name]) => (pattern.test(output) ? name : [])),
  ]);
  return repairIf(packages.length, `also installs ${packages.join(' and ')}`, { pythonPackages: packages });
};

/** Tools that developers have installed globally, and so forget to list. */
const UNLISTED_TOOLS: Record<string, string> = {
  jsdom: 'jsdom@26',
  'happy-dom': 'happy-dom',
  'jest-environment-jsdom': 'jest-environment-jsdom@29',
  'cross-env': 'cross-env@7',
  'ts-node': 'ts-node',
  'sequelize-cli': 'sequelize-cli',
  tsc: 'typescript@5',
  tsx: 'tsx',
  mocha: 'mocha',
  jest: 'jest@29',
  bun: 'bun',
};

const nodePackages: RepairRule = ({ output, stage }) => {
  const named = [
    ...captures(output, /Can ?not find (?:dependency|package) '([\w-]+)'/g),
    ...captures(output, /\b([\w-]+)(?:: (?:command )?not found| cannot be found)/g),
  ];
  const packages = unique(named).flatMap(
    (name) => (Object.hasOwn(UNLISTED_TOOLS, name) && UNLISTED_TOOLS[name]) || [],
  );
  return repairIf(stage !== 'install' && packages.length, `also installs ${packages.join(' and ')}`, {
    nodePackages: packages,
  });
};

const NEEDS_NEWER_PYTHON =
  /Requires-Python >=|requires a different Python|cannot import name '\w+' from '(typing|datetime|enum)'|\.py", line \d+\n.*\n.*\nSyntaxError/;
const NEEDS_OLDER_PYTHON =
  /(Failed|Could not) build(ing)? (installable )?wheel|metadata-generation-failed|not supporting PEP 517|Getting requirements to build wheel did not|No module named '(imp|cgi|asyncore)'|from 'collections'|module '(collections|inspect)' has no attribute/i;

const pythonVersion: RepairRule = ({ output, tree, detected }) =>
  asGuesses(
    unique([
      ...(NEEDS_NEWER_PYTHON.test(output) ? ['3.13'] : []),
      ...(NEEDS_OLDER_PYTHON.test(output) ? [...testedPythons({ tree }).slice(-1), '3.9', '3.8'] : []),
    ])
      .filter((python) => python !== detected.draft.python)
      .flatMap((python) => repairIf(true, `asks for Python ${python}`, { python })),
  );

export const TOOL_RULES = [
  installOptions,
  nodeVersion,
  withoutInstallScripts,
  nodePackages,
  pythonPackages,
  pythonVersion,
];
