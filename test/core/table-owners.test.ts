// SQL stays in the folder that owns its table. Other code calls that folder's functions.
import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import ts from 'typescript';
import { expect, onTestFinished, test } from 'vitest';
import { openStore } from '../../src/lab/core/store/store.ts';
import { listTables } from '../../src/lab/core/store/tables.ts';
import { tempDir } from '../support/cli.ts';

const TABLES_BY_FOLDER = {
  'lab/core/store/': [
    'jobs',
    'events',
    'qualifications',
    'origins',
    'contributions',
    'leftovers',
    'work_jobs',
    'work_keys',
  ],
  'lab/source/host/': ['hosts'],
  'lab/source/case/': ['cases', 'case_index', 'probed_cases'],
  'lab/source/shape/': ['shape_sources'],
  'lab/engine/baseline/': ['baselines', 'paces'],
  'lab/proof/export/': ['approvals', 'wordings'],
  'lab/agents/ledger/': [
    'ledger_entries',
    'ledger_doubts',
    'ledger_settlements',
    'ledger_open',
    'ledger_totals',
  ],
  'lab/assessment/evaluate/': ['evaluations', 'attempts'],
  'lab/api/timeline/': ['replays'],
};
const OWNERS = new Map(
  Object.entries(TABLES_BY_FOLDER).flatMap(([folder, tables]) => tables.map((table) => [table, folder])),
);
/** A query on a folder's own table may join the journal. */
const JOINABLE = ['jobs', 'events'];
/** These work on the database as a whole. */
const EXEMPT = ['migrations', 'salvage', 'moved'].map((name) => `lab/core/store/${name}.ts`);

/** The tables of other folders that the strings in a file name as SQL does. */
function foreignTables(path: string, source: string): string[] {
  const strings: string[] = [];
  const collect = (node: ts.Node): void => {
    if (ts.isStringLiteralLike(node) || ts.isTemplateLiteralToken(node)) strings.push(node.text);
    ts.forEachChild(node, collect);
  };
  const mention = /\b(FROM|INTO|UPDATE(?: OR \w+)?|JOIN)\s+(?:main\.)?(\w+)/g;
  if (source.search(mention) >= 0) collect(ts.createSourceFile(path, source, ts.ScriptTarget.Latest));
  return [...strings.join('\n').matchAll(mention)].flatMap(([, keyword, table = '']) => {
    const owner = OWNERS.get(table);
    const isAllowed = !owner || path.startsWith(owner) || (keyword === 'JOIN' && JOINABLE.includes(table));
    return isAllowed ? [] : [table];
  });
}

test('each table has an owner', async () => {
  const { db } = await openStore(tempDir());
  onTestFinished(() => db.close());
  expect((await listTables(db.query)).sort()).toEqual([...OWNERS.keys()].sort());
});

test.each([
  ["db.query('SELECT 1 FROM approvals')", ['approvals']],
  ['db.query(`UPDATE jobs SET ${column} = ?`)', ['jobs']],
  ['db.query(`SELECT ${columns} FROM hosts JOIN cases USING (dir)`)', ['cases']],
  ["db.query('SELECT 1 FROM hosts JOIN jobs ON subject = name') // not FROM events", []],
])('in source/host, %s names the foreign tables %j', (source, tables) => {
  expect(foreignTables('lab/source/host/registry.ts', source)).toEqual(tables);
});

test("no SQL names a table outside its owner's folder", () => {
  const root = join(import.meta.dirname, '../../src');
  const files = readdirSync(root, { recursive: true, encoding: 'utf8' })
    .map((path) => path.replaceAll(sep, '/'))
    .filter((path) => /\.c?tsx?$/.test(path) && !EXEMPT.includes(path));
  const strays = files.flatMap((path) =>
    foreignTables(path, readFileSync(join(root, path), 'utf8')).map(
      (table) => `${path}: ${table} belongs to ${OWNERS.get(table)}`,
    ),
  );
  expect(strays).toEqual([]);
});
