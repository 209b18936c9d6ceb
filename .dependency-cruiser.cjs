/** Each area of src/lab, with the areas that it may import. docs/architecture.md says what each holds. */
const AREAS = {
  core: [],
  source: ['core'],
  engine: ['core', 'source'],
  // Neither of these two imports the other, so no model code lies under a verdict.
  proof: ['core', 'source', 'engine'],
  agents: ['core', 'source', 'engine'],
  authoring: ['core', 'source', 'engine', 'proof', 'agents'],
  assessment: ['core', 'source', 'engine', 'proof', 'agents', 'authoring'],
  api: ['core', 'source', 'engine', 'proof', 'agents', 'authoring', 'assessment'],
};
/** The areas whose folders are workflows, each with an index.ts of its own. */
const WORKFLOW_AREAS = ['proof', 'authoring', 'assessment'];

const rule = (name, from, to) => ({ name, severity: 'error', from, to });
const mayImport = (folder, ...others) =>
  rule(
    `${folder}-imports`,
    { path: `^src/${folder}/` },
    { path: '^src/', pathNot: `^src/(${[folder, ...others].join('|')})/` },
  );

module.exports = {
  forbidden: [
    rule('no-cycles', {}, { circular: true }),
    rule('resolves', {}, { couldNotResolve: true }),
    mayImport('contract'),
    mayImport('renderer', 'contract'),
    mayImport('preload', 'contract'),
    mayImport('runner', 'contract'),
    mayImport('web'),
    mayImport('lab', 'contract', 'runner', 'web'),
    mayImport('cli', 'lab', 'contract', 'web'),
    mayImport('main', 'contract', 'web'),
    ...Object.entries(AREAS).map(([area, lower]) =>
      rule(
        `${area}-imports-only-the-index-of-lower-areas`,
        { path: `^src/lab/${area}/` },
        {
          path: '^src/lab/',
          pathNot: [`^src/lab/${area}/`, ...lower.map((name) => `^src/lab/${name}/index\\.ts$`)],
        },
      ),
    ),
    ...WORKFLOW_AREAS.map((area) =>
      rule(
        `${area}-workflows-import-only-each-others-index`,
        { path: `^src/lab/${area}/([^/]+)` },
        {
          path: `^src/lab/${area}/`,
          pathNot: [`^src/lab/${area}/$1/`, `^src/lab/${area}/[^/]+/index\\.ts$`],
        },
      ),
    ),
    rule(
      'the-cli-imports-only-the-api',
      { path: '^src/cli/' },
      { path: '^src/lab/', pathNot: '^src/lab/api/index\\.ts$' },
    ),
    rule(
      'lab-files-are-in-an-area',
      { path: '^src/lab/', pathNot: `^src/lab/(${Object.keys(AREAS).join('|')})/` },
      {},
    ),
    rule(
      'lab-is-plain-node',
      { path: '^src/(lab|cli|contract|runner)/' },
      { path: 'node_modules/(electron|react|react-dom|zustand)/' },
    ),
    rule('screens-have-no-node', { path: '^src/(renderer|contract)/' }, { dependencyTypes: ['core'] }),
    rule(
      'one-file-knows-the-driver',
      { pathNot: '^src/lab/core/store/database\\.ts$' },
      { path: 'node_modules/sqlite3/' },
    ),
    rule(
      'shipped-code-needs-no-dev-package',
      { path: '^src/(lab|cli|contract|runner)/' },
      { dependencyTypes: ['npm-dev'], pathNot: 'node_modules/@types/' },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'require', 'node', 'default', 'types'],
      mainFields: ['main', 'types'],
    },
  },
};
