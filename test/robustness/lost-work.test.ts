// Nothing of the user's is replaced, cut or forgotten in silence.
import { spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { dollars } from '../../src/cli/command.ts';
import { Prices } from '../../src/contract/settings.ts';
import { reserve, settleCall } from '../../src/lab/agents/ledger/ledger.ts';
import { readLedger } from '../../src/lab/agents/ledger/report.ts';
import { labCalls } from '../../src/lab/api/calls.ts';
import { openLab, type OpenLab } from '../../src/lab/api/lab.ts';
import { repairWorkspace } from '../../src/lab/api/operations/repair.ts';
import { answerCalls } from '../../src/lab/api/serve/answer.ts';
import { resultFiles } from '../../src/lab/assessment/fuzz-harness/result-files.ts';
import { inFolder, lease } from '../../src/lab/core/os/lease.ts';
import { decide, decisionOn } from '../../src/lab/core/store/decisions.ts';
import { appendEntries, createJob, readEntries } from '../../src/lab/core/store/journal.ts';
import { draftName } from '../../src/lab/core/util/drafts.ts';
import { draftParentFolder, outFolder, publishFolder } from '../../src/lab/core/util/out-folder.ts';
import { parseUsersYaml, parseYaml } from '../../src/lab/core/util/yaml.ts';
import { checkFolder } from '../../src/lab/proof/bundle/place.ts';
import { checkSetFolder } from '../../src/lab/proof/export/formats/folder.ts';
import { importExport } from '../../src/lab/proof/export/import.ts';
import { qualify } from '../../src/lab/proof/qualify/qualify.ts';
import { readCase } from '../../src/lab/source/case/case.ts';
import { knownCases } from '../../src/lab/source/case/library.ts';
import { findHost } from '../../src/lab/source/host/registry.ts';
import { CLI, lacking, tempDir, workspace } from '../support/cli.ts';
import { unpack } from '../support/exports.ts';
import { hostFile, writeFiles, writeTinyCase } from '../support/fixtures.ts';
import { KEPT_EXPORT, keptWorkspace } from '../support/kept.ts';

const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

async function inLab<T>(home: string, work: (lab: OpenLab) => Promise<T>): Promise<T> {
  const lab = await openLab(home);
  return work(lab).finally(() => lab.close());
}

const contents = (home: string) =>
  inLab(home, async (lab) => ({
    calls: (await readLedger(lab)).calls,
    imported: (await knownCases(lab)).filter(({ origin }) => origin === 'imported').length,
  }));

describe('a file that the user names', () => {
  test('is replaced only with --replace, and `~` is the home folder', async () => {
    const [home, cwd] = [tempDir(), tempDir()];
    const options = { cwd, env: { HOME: home, BUGWALK_HOME: '~/lab' } };
    const { run } = workspace();
    writeFileSync(join(home, 'taxes.csv'), 'mine');
    const refused = await run(['ledger', '--csv=~/taxes.csv'], options);
    expect([refused.code, refused.json.error]).toEqual([2, expect.stringContaining('--replace')]);
    expect(read(home, 'taxes.csv')).toBe('mine');

    expect((await run(['ledger', '--csv', '~/taxes.csv', '--replace'], options)).code).toBe(0);
    expect(read(home, 'taxes.csv')).toMatch(/^entry,time/);
    expect((await run(['new', 'task-report', '~/case'], options)).json.dir).toBe(join(home, 'case'));
    expect([readdirSync(cwd), readdirSync(home).sort()]).toEqual([[], ['case', 'lab', 'taxes.csv']]);
  });

  test.each(['saveLedger', 'savePublicKey'])('and so it is from a screen, by %s', (name) =>
    inLab(tempDir(), async (lab) => {
      const home = tempDir();
      vi.stubEnv('HOME', home);
      onTestFinished(() => void vi.unstubAllEnvs());
      const call = (...a: unknown[]) =>
        new Promise<{ e?: { message: string } }>((resolve) =>
          answerCalls(labCalls(lab), {
            send: (reply) => resolve(JSON.parse(reply)),
            listen: (hear) => void setImmediate(hear, JSON.stringify({ t: 'q', i: '1', m: name, a })),
          }),
        );
      writeFileSync(join(home, 'notes'), 'mine');
      expect((await call('~/notes')).e?.message).toContain('is already there');
      expect(read(home, 'notes')).toBe('mine');
      expect((await call('~/notes', true)).e).toBeUndefined();
      expect(read(home, 'notes')).not.toBe('mine');
    }),
  );

  test("a harness's score replaces only an earlier score", async () => {
    const dir = tempDir();
    writeFiles(dir, { 'feedback-summary.md': '# Fuzz harnesses: weak\n' });
    await resultFiles(dir);
    writeFiles(dir, { 'feedback-summary.md': '# What our users said\n' });
    await expect(resultFiles(dir)).rejects.toThrow("feedback-summary.md is not an earlier score's");
  });
});

describe.skipIf(lacking('/dev/full', existsSync('/dev/full')))('standard output', () => {
  test.each([
    ['a full disk', '"$@" >/dev/full', 3],
    ['a disk that takes only a part', 'ulimit -f 1; "$@" >out', 3],
    ['a file', '"$@" >out && grep -q Usage out', 0],
    ['a reader that has gone', 'set -o pipefail; "$@" | true', 0],
  ])('to %s', (_, script, code) => {
    const args = ['-c', script, 'bash', process.execPath, CLI, 'race', '--help'];
    const { status, stderr } = spawnSync('bash', args, { cwd: tempDir(), encoding: 'utf8' });
    expect([status, stderr]).toEqual([code, code ? expect.stringContaining('not written whole') : '']);
  });
});

describe('an output folder', () => {
  test('that only looks empty is used, and keeps what it had', async () => {
    const dir = tempDir();
    writeFiles(dir, { '.DS_Store': 'x', 'Thumbs.db': 'x', '.gitkeep': '' });
    expect([await checkFolder(dir), await checkSetFolder(dir), await outFolder(dir)]).toEqual([
      true,
      true,
      dir,
    ]);
    const draft = join(draftParentFolder(dir), draftName('case'));
    writeFiles(draft, { 'case.yaml': '' });
    await publishFolder(draft, dir);
    expect(readdirSync(dir).sort()).toEqual(['.DS_Store', '.gitkeep', 'Thumbs.db', 'case.yaml']);
    await expect(outFolder(dir)).rejects.toThrow('already holds files');
  });

  const canMount = spawnSync('unshare', ['--map-root-user', '--mount', 'true']).status === 0;
  test
    .skipIf(lacking('mount namespaces', canMount))
    .each([
      [['demo']],
      [['export', KEPT_EXPORT, '--format', 'harbor']],
      [['new', 'task-report']],
      [['walk', 'task-report']],
    ])('that is read-only is named as such before any work: %j', (args) => {
    const [out, env] = [tempDir(), { ...process.env, BUGWALK_HOME: tempDir() }];
    const script = ['sh', '-c', 'mount -t tmpfs -o ro none "$0" && exec "$@" --out "$0"', out];
    const command = ['--map-root-user', '--mount', ...script, process.execPath, CLI, ...args];
    const { status, stderr } = spawnSync('unshare', command, { env, encoding: 'utf8' });
    expect([status, stderr]).toEqual([
      2,
      `error: Nothing can be written in ${out}: its disk is read-only. Choose another folder.\n`,
    ]);
  });
});

describe('a database', () => {
  /** A workspace with an imported case, and 300 settled calls. */
  async function used() {
    const home = tempDir();
    await inLab(home, async (lab) => {
      await importExport(lab, KEPT_EXPORT);
      const job = await createJob(lab, 'race', 'a spec');
      const account = { job, purpose: 'a test', jobCap: 1e6 };
      await settleCall(
        lab,
        await reserve(lab, account, { model: 'm', micros: 5 }, new AbortController().signal),
        { micros: 5 },
      );
      await lab.db.query(
        `WITH RECURSIVE n(i) AS (SELECT 2 UNION SELECT i + 1 FROM n WHERE i < 300)
         INSERT INTO ledger_entries SELECT i, at, day, job, lane, 'call ' || i, model, reserved, owner_pid, owner_started FROM n, ledger_entries`,
      );
      await lab.db.query(
        'INSERT INTO ledger_settlements SELECT entry, at, 5, 0, NULL, NULL FROM ledger_entries WHERE entry > 1',
      );
    });
    return { home, file: join(home, 'bugwalk.db') };
  }
  function spoilPageOf(file: string, text: string) {
    const bytes = readFileSync(file);
    const page = Math.floor(bytes.lastIndexOf(text) / 4096) * 4096;
    writeFileSync(file, bytes.fill(0xff, page, page + 4096));
  }

  test.each([
    ['empty', (file: string) => truncateSync(file)],
    ['missing', (file: string) => rmSync(file)],
    ['damaged', (file: string) => writeFileSync(file, 'not a database '.repeat(100))],
  ])('that is %s is no new workspace, and `repair` finds the cases again', async (how, spoil) => {
    const { home, file } = await used();
    spoil(file);
    for (let time = 0; time < 2; time++)
      await expect(openLab(home)).rejects.toThrow(new RegExp(`bugwalk.db is ${how}.*bugwalk repair`));
    const { code, stdout } = await workspace(home).start(['repair']).done;
    expect([code, stdout]).toEqual([0, expect.stringContaining('The ledger lacks calls')]);
    expect(await contents(home)).toEqual({ calls: 0, imported: 1 });
  });

  test('that has lost a page keeps the rest, and one that is sound is left alone', async () => {
    const { home, file } = await used();
    expect((await repairWorkspace(home)).outcome).toBe('sound');
    spoilPageOf(file, 'call 150m');
    const before = readFileSync(file);
    await expect(contents(home)).rejects.toThrow('bugwalk repair');
    const { kept, lost } = await repairWorkspace(home);
    expect([readFileSync(kept!).equals(before), lost]).toEqual([
      true,
      ['ledger_entries', 'ledger_settlements'],
    ]);
    const { calls } = await contents(home);
    expect(calls).toBeGreaterThan(250);
    expect(calls).toBeLessThan(300);
  });

  test('that is cut short keeps what came before the cut', async () => {
    const { home, file } = await used();
    truncateSync(file, readFileSync(file).lastIndexOf('call 280m'));
    await repairWorkspace(home);
    expect((await contents(home)).calls).toBeGreaterThan(200);
  });

  test.each([
    ['walk', 1],
    ['evaluate', 0],
  ])('that has lost a job of the kind %s resumes nothing, and keeps %i evaluations', async (kind, kept) => {
    const home = join(unpack(keptWorkspace(7)), 'home');
    await inLab(home, async ({ db }) => {
      await db.query('PRAGMA foreign_keys = OFF');
      await db.query('DELETE FROM jobs WHERE rowid = (SELECT max(rowid) FROM jobs WHERE kind = ?)', kind);
    });
    spoilPageOf(join(home, 'bugwalk.db'), '"type":"check_ran"');
    expect((await repairWorkspace(home)).lost).toContain('work_keys');
    const rows = (table) => inLab(home, async ({ db }) => (await db.query(`SELECT 1 FROM ${table}`)).length);
    expect([await rows('work_keys'), await rows('evaluations')]).toEqual([0, kept]);
  });

  test('that has lost a part of a journal keeps no verdict', async () => {
    const home = join(unpack(keptWorkspace(6)), 'home');
    const verdicts = () =>
      inLab(home, async ({ db }) => (await db.query('SELECT 1 FROM qualifications')).length);
    expect(await verdicts()).toBeGreaterThan(0);
    spoilPageOf(join(home, 'bugwalk.db'), '"type":"check_ran"');
    expect((await repairWorkspace(home)).lost).toEqual(['events', 'qualifications']);
    expect([await verdicts(), (await contents(home)).calls]).toEqual([0, 2]);
  });
});

describe('a workspace that was moved', () => {
  test('is not taken over while a lab uses it under its other path', async () => {
    const home = tempDir();
    await inLab(home, async () => undefined);
    writeFiles(home, { 'bugwalk.workspace.json': '{"dir":"/elsewhere/workspace"}' });
    const release = await lease([inFolder(home, 'core 0')], new AbortController().signal);
    await expect(inLab(home, async () => undefined)).rejects.toThrow('in use as /elsewhere/workspace');
    await release();
    await inLab(home, async () => undefined);
  });

  test('keeps its cases, journals and decisions, and gets anew only the tools that name their folder', async () => {
    const [from, to] = [join(tempDir(), 'old "lab"'), join(tempDir(), 'new')];
    const [walked, elsewhere] = [join('walked', 'app', 'one'), `${from}-other/case`];
    const job = await inLab(from, async (lab) => {
      await importExport(lab, KEPT_EXPORT);
      writeFiles(join(from, walked), { 'case.yaml': '' });
      await decide(lab, join(from, walked), 'dropped');
      const id = await createJob(lab, 'walk', 'app');
      const candidates = [{ dir: join(from, walked) }, { dir: elsewhere }];
      await appendEntries(lab, id, [{ seq: 1, at: 0, type: 'candidates', candidates }]);
      return id;
    });
    writeFiles(join(from, 'tools/.store'), {
      'a/bin/uv': `#!${from}/tools/.store/a/bin/python`,
      'b/bin/node': '',
    });
    symlinkSync('.store/a', join(from, 'tools/uv-1.0.0'));
    symlinkSync('.store/b', join(from, 'tools/node-22.0.0'));
    renameSync(from, to);

    await inLab(to, async (lab) => {
      const imported = (await knownCases(lab)).filter(({ origin }) => origin === 'imported');
      expect(await labCalls(lab).summariseCases(imported.map(({ dir }) => dir))).toMatchObject([
        { problem: null },
      ]);
      expect(await readEntries(lab, job)).toMatchObject([
        { candidates: [{ dir: join(to, walked) }, { dir: elsewhere }] },
      ]);
      expect(decisionOn(lab, join(to, walked))).toBe('dropped');
    });
    expect(readdirSync(join(to, 'tools')).sort()).toEqual(['.store', 'node-22.0.0']);
  });

  test('and that an earlier release wrote, keeps its imported case', async () =>
    expect((await contents(join(unpack(keptWorkspace(6)), 'home'))).imported).toBe(1));
});

describe('YAML that people write', () => {
  const parse = (text: string) => parseUsersYaml(Buffer.from(text), 'a.yaml', z.unknown());

  test.each([
    ['title: Order #12 is lost', { title: 'Order #12 is lost' }],
    ['title: #12 is lost', { title: '#12 is lost' }],
    ['title: The # of items is wrong', { title: 'The # of items is wrong' }],
    [
      'signature:\n  inputs: click #save\n  env: build #7',
      { signature: { inputs: 'click #save', env: 'build #7' } },
    ],
    ['where:\n  - row #2', { where: ['row #2'] }],
    ['timeout: 300 #5 minutes\nseed: node s.js #add more', { timeout: 300, seed: 'node s.js' }],
    ['title: "Lost" #12', { title: 'Lost' }],
    ['title: # the symptom', {}],
    ['start: node a.js #the server\nport: 80 # 2 were taken', { start: 'node a.js', port: 80 }],
  ])('%j', (text, data) => expect(parse(text)).toEqual(data));

  test.each([
    'a: 1\nfails_with: order #12',
    'a: 1\ntitle: Tags with # are dropped',
    'env:\n  COLOR: #fff',
    'env:\n  CHANNEL: #general',
    'a: 1\nready_log: Worker #one',
  ])('a value that is run or compared is not cut: %j', (text) => {
    expect(() => parse(text)).toThrow(/^a\.yaml:2: .* would be cut .* Put quotes/);
    // As an export holds it.
    parseYaml(Buffer.from(text), 'a.yaml', z.unknown());
  });

  test('case files and host files are read so, and a host file has a limit', async () => {
    const { case: dir } = writeTinyCase(tempDir());
    const text = read(dir, 'case.yaml');
    writeFiles(dir, { 'case.yaml': text.replace(/^title:.*/m, 'title: Bug #7') });
    expect((await readCase(dir)).file.title).toBe('Bug #7');
    writeFiles(dir, { 'case.yaml': text.replace(/fails_with:.*/, 'fails_with: item #7') });
    // A case that an earlier release admitted still opens.
    await readCase(dir);
    await inLab(tempDir(), (lab) => expect(qualify(lab, dir)).rejects.toThrow('would be cut'));

    const app = tempDir();
    mkdirSync(join(app, 'src'));
    await inLab(tempDir(), async (lab) => {
      writeFiles(app, { 'src/a.js': '', 'bugwalk.yaml': `${hostFile()}\nready_log: Worker #1\n` });
      await expect(findHost(lab, app)).rejects.toThrow('would be cut');
      writeFiles(app, { 'bugwalk.yaml': `${hostFile()}\n${'# padding\n'.repeat(110_000)}` });
      await expect(findHost(lab, app)).rejects.toThrow('over the limit of 1 MiB');
    });
  });

  test.each([
    ['.15', 0.15],
    ['2e-1', 0.2],
    ['1.5E+1', 15],
    ['3.', 3],
  ])('a price of %s', (text, usd) => {
    expect(parseYaml(Buffer.from(`input: ${text}\noutput: 0`), 'a.yaml', Prices).input).toBe(usd);
    expect(dollars(text)).toBe(usd);
  });
});
