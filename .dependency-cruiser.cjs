/** The lab's folders, from primitives up to workflows. Each may import its own row and those before it. */
const LAYERS = [
  ['base'],
  ['tree', 'machine'],
  ['store', 'host', 'patch', 'detect'],
  ['shape'],
  ['job', 'bundle', 'case'],
  ['ledger'],
  ['model'],
  ['sandbox', 'traffic', 'search'],
  ['copy'],
  ['suite', 'checks'],
  ['plan'],
  ['baseline', 'probe', 'harness'],
  ['qualify'],
  ['share'],
  ['grade', 'agent', 'walk', 'harvest'],
  ['gateway', 'host-agent'],
  ['race', 'verifier', 'formats'],
  ['timeline', 'site', 'design', 'report'],
  ['reproduce', 'fix'],
  ['evaluate', 'findings'],
  ['hunt'],
  ['screens'],
  ['serve', 'mcp'],
];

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
    mayImport('lab', 'contract', 'runner'),
    mayImport('cli', 'lab', 'contract'),
    mayImport('main', 'lab', 'contract'),
    ...LAYERS.map((row, index) =>
      rule(
        `lab-${row.join('-')}-imports`,
        { path: `^src/lab/(${row.join('|')})/` },
        {
          path: '^src/lab/',
          pathNot: `^src/lab/(${LAYERS.slice(0, index + 1)
            .flat()
            .join('|')})/`,
        },
      ),
    ),
    rule(
      'lab-folders-have-a-layer',
      { path: '^src/lab/[^/]+/', pathNot: `^src/lab/(${LAYERS.flat().join('|')})/` },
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
      { pathNot: '^src/lab/store/database\\.ts$' },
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
