// What earlier releases wrote still opens, and what later ones write is left alone. See fixtures/README.md.
import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readLedger } from '../../src/lab/agents/ledger/report.ts';
import { labCalls } from '../../src/lab/api/calls.ts';
import { openLab } from '../../src/lab/api/lab.ts';
import { readEvaluation } from '../../src/lab/assessment/evaluate/results.ts';
import { walkKey } from '../../src/lab/authoring/walk/walk.ts';
import { Database } from '../../src/lab/core/store/database.ts';
import { findEntries } from '../../src/lab/core/store/journal.ts';
import { salvage } from '../../src/lab/core/store/salvage.ts';
import { openStore } from '../../src/lab/core/store/store.ts';
import { findWorkByKey } from '../../src/lab/core/store/works.ts';
import { readFolder } from '../../src/lab/core/tree/folder.ts';
import { treeId } from '../../src/lab/core/tree/tree.ts';
import { verifyExport } from '../../src/lab/proof/bundle/verify.ts';
import { exported, signAgain } from '../support/bundle.ts';
import { codes, tempDir, workspace } from '../support/cli.ts';
import { unpack } from '../support/exports.ts';
import { fixTo } from '../support/fixtures.ts';
import { KEPT_EXPORT, KEPT_ROOT, keptWorkspace } from '../support/kept.ts';

const TITLE = 'Search misses words in capitals';

const versionOf = async (db: Database) => (await db.query('PRAGMA user_version'))[0].user_version;
const schemaOf = async (db: Database) =>
  (await db.query('SELECT name, sql FROM sqlite_schema ORDER BY name')).map(({ name, sql }) => [
    name,
    sql?.replace(/\s+/g, ' '),
  ]);

const fresh = await openStore(tempDir());
const [NEWEST, SCHEMA] = [await versionOf(fresh.db), await schemaOf(fresh.db)];
await fresh.db.close();

/** Unpacks a kept workspace, points its rows at the new place, and returns all of them. */
async function unpacked(version: number) {
  const root = unpack(keptWorkspace(version));
  const db = await Database.open(join(root, 'home', 'bugwalk.db'));
  expect(await versionOf(db)).toBe(version);
  const rows: Record<string, object[]> = {};
  for (const { name } of await db.query(`SELECT name FROM sqlite_schema WHERE type = 'table'`)) {
    const paths = `SELECT name FROM pragma_table_info(?) WHERE name IN ('dir', 'subject')`;
    for (const { name: column } of await db.query(paths, name))
      await db.query(`UPDATE ${name} SET ${column} = replace(${column}, ?, ?)`, KEPT_ROOT, root);
    rows[name] = await db.query(`SELECT * FROM ${name}`);
  }
  await db.close();
  return { root, rows, said: JSON.parse(readFileSync(join(root, 'said.json'), 'utf8')) };
}

describe('a kept workspace', () => {
  // The one before each migration, and the newest if it is kept already.
  const versions = Array.from({ length: NEWEST }, (_, index) => index + 1).filter(
    (version) => version < NEWEST || existsSync(keptWorkspace(version)),
  );

  test.each(versions)('of version %i opens whole', async (version) => {
    expect(existsSync(keptWorkspace(version)), 'Make it as test/fixtures/README.md says.').toBe(true);
    const { root, rows, said } = await unpacked(version);
    const lab = await openLab(join(root, 'home'));
    try {
      expect(await versionOf(lab.db)).toBe(NEWEST);
      expect(await schemaOf(lab.db), 'A released migration was edited.').toEqual(SCHEMA);
      expect(await lab.db.query('PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
      expect(await lab.db.query('PRAGMA foreign_key_check')).toEqual([]);
      // Migration 8 moves these, which the next test follows.
      const { evaluations = [], ...unchanged } = rows;
      delete unchanged.evaluation_jobs;
      unchanged.evaluations = evaluations.map(({ id, plan }) => ({ id, plan }));
      for (const [table, before] of Object.entries(unchanged))
        expect(await lab.db.query(`SELECT * FROM ${table}`), table).toMatchObject(before);

      const calls = labCalls(lab);
      const { jobs } = await calls.listJobs(100);
      expect(jobs.map(({ kind, outcome }) => `${kind} ${outcome}`).slice(-3)).toEqual([
        'grade unresolved',
        'qualify qualified',
        'baseline done',
      ]);
      const { job } = said.qualify;
      const { events } = await calls.followJob(job, 0);
      expect(events).toHaveLength(rows.events.filter((row) => row.job === job).length);

      const { tracks, checks } = await calls.readOutline(job);
      for (const { id } of said.qualify.copies)
        expect(tracks.find((track) => track.id === id)).toMatchObject({ status: 'ran' });
      const check = checks.find(({ title }) => title === 'finds capitals').id;
      const run = await calls.readRun({ job, copy: 'buggy 1', check, round: 20 });
      expect(JSON.stringify(run)).toContain('matches in any case');

      expect(await readLedger(lab)).toMatchObject(said.ledger ?? { calls: 0 });
      expect(await calls.listHosts()).toContainEqual(
        expect.objectContaining({ name: 'fruit', current: true }),
      );

      const cases = (await calls.listCases()).filter(({ origin }) => origin !== 'catalog');
      expect(await calls.summariseCases(cases.map(({ dir }) => dir).sort())).toMatchObject([
        { origin: 'own', title: TITLE, problem: null, exportable: true },
        { origin: 'imported', title: TITLE, problem: null },
      ]);
      const { dir } = await calls.exportCase({ case: join(root, 'case'), out: join(root, 'export') });
      const then = await verifyExport(said.import.export.replace(KEPT_ROOT, root));
      const { trees, copies, baseline } = then.certificate;
      expect(await verifyExport(dir)).toMatchObject({
        ok: true,
        certificate: { trees, copies, baseline, reportApproved: true },
      });
    } finally {
      await lab.close();
    }
  });

  test.each(['opened', 'salvaged'])(
    'of version 7 keeps the jobs and the key of its work when it is %s',
    async (how) => {
      const { root, rows, said } = await unpacked(7);
      const file = join(root, 'home', 'bugwalk.db');
      if (how === 'salvaged') {
        renameSync(file, `${file}.old`);
        const db = await Database.open(file);
        expect(await salvage(db, `${file}.old`)).toEqual([]);
        await db.close();
      }
      const lab = await openLab(join(root, 'home'));
      onTestFinished(() => lab.close());
      const jobsByKey = async (kind, key) =>
        (await findWorkByKey(lab, kind, key)).map(({ jobs }) => jobs.map(({ id }) => id));

      const { id, jobs, results, outcome } = said.evaluation;
      expect(jobs).toHaveLength(2);
      expect(await readEvaluation(lab, jobs[1])).toMatchObject({ id, jobs, results, outcome });
      expect(await jobsByKey('evaluate', rows.evaluations[0].key)).toEqual([jobs]);
      const [{ host, seed, out }] = await findEntries(lab, 'walk', 'walk_planned', {});
      expect(await jobsByKey('walk', walkKey(host, seed, out))).toEqual([said.walks.map(({ job }) => job)]);
    },
  );
});

test('an export of format 1 verifies, imports and grades', async () => {
  const { run } = workspace();
  expect((await run(['import', KEPT_EXPORT, '--key', join(KEPT_EXPORT, 'signer.pub')])).json).toMatchObject({
    title: TITLE,
    host: 'fruit',
    signer: 'a4e152883959ccf2162255f846faa088b5ca3bef81ee5dc15924ba832dcf3abd',
  });
  const input = fixTo('query.toLowerCase().trim()');
  const graded = await run(['grade', KEPT_EXPORT, '-', '--sandbox', 'local'], { input });
  expect([graded.json.outcome, codes(graded)]).toEqual(['resolved', []]);
});

describe('what a newer Bugwalk wrote is refused and left as it was', () => {
  const idOf = async (dir: string) => treeId((await readFolder(dir)).tree);

  test('a workspace', async () => {
    const home = join(unpack(keptWorkspace(4)), 'home');
    const db = await Database.open(join(home, 'bugwalk.db'));
    await db.query(`PRAGMA user_version = ${NEWEST + 1}`);
    await db.close();
    const before = await idOf(home);
    const { code, json } = await workspace(home).run(['import', KEPT_EXPORT]);
    expect([code, json.error]).toEqual([
      2,
      expect.stringMatching(/^A newer Bugwalk wrote .* Upgrade Bugwalk/),
    ]);
    expect(await idOf(home)).toBe(before);
  });

  test('an export', async () => {
    const dir = await exported();
    await signAgain(dir, (statement) => Object.assign(statement.predicate, { format: 3 }));
    const before = await idOf(dir);
    const { home, run } = workspace();
    const { code, json } = await run(['import', dir]);
    expect([code, json.error]).toEqual([2, expect.stringMatching(/format 3.* Install a newer Bugwalk/)]);
    expect([await idOf(dir), existsSync(join(home, 'imports'))]).toEqual([before, false]);
  });
});
