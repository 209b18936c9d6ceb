// Keeps a workspace for test/core/migrations.test.ts: `tsx scripts/keep-workspace.ts <a built checkout>`.
// That checkout's own CLI writes it, on the tiny host of the tests.
import { execFile } from 'node:child_process';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { Database } from '../src/lab/core/store/database.ts';
import { readFolder } from '../src/lab/core/tree/folder.ts';
import { packArchive } from '../src/lab/proof/bundle/archive.ts';
import { RIGHT_FIX, writeFiles, writeTinyCase } from '../test/support/fixtures.ts';
import { KEPT_ROOT, keptWorkspace } from '../test/support/kept.ts';
import { inTurn, startProvider } from '../test/support/provider.ts';

const checkout = resolve(process.argv[2] ?? '.');
const home = join(KEPT_ROOT, 'home');

function bugwalk(...args: string[]): Promise<Record<string, unknown>> {
  const env = { PATH: process.env.PATH, BUGWALK_HOME: home, BUGWALK_SANDBOX: 'local' };
  const cli = [join(checkout, 'dist/cli/main.js'), ...args, '--json'];
  return new Promise((done, fail) =>
    execFile(process.execPath, cli, { cwd: KEPT_ROOT, env }, (_, stdout, stderr) => {
      const answer = JSON.parse(stdout || '{"error": "no answer"}');
      return answer.error ? fail(new Error(`bugwalk ${args.join(' ')}: ${stderr}`)) : done(answer);
    }),
  );
}

/** One call that is settled, and one whose cost stays unknown. */
async function spend() {
  const provider = await startProvider(inTurn({ content: 'Hello.' }, { fault: 'drop' }));
  const small = { base_url: provider.url, model: 'small', usd_per_million: { input: 1, output: 2 } };
  writeFiles(home, { 'settings.yaml': stringify({ version: 1, models: { small } }) });
  await bugwalk('models', 'test', 'small');
  await bugwalk('models', 'test', 'small');
  await provider.close();
  return bugwalk('ledger');
}

/** Two pieces of work that each have two jobs. */
async function resume() {
  const row = { instance_id: 'case', model_name_or_path: 'other', model_patch: RIGHT_FIX };
  writeFiles(KEPT_ROOT, { 'predictions.json': JSON.stringify([row]) });
  const local = ['--sandbox', 'local'];
  const { id } = await bugwalk('evaluate', 'case', '--predictions', 'predictions.json', ...local);
  const walk = () => bugwalk('walk', 'app', '--count', '0', '--only', 'src/search.js', '--out', 'walked');
  return {
    evaluation: await bugwalk('evaluation', 'regrade', String(id), ...local),
    walks: [await walk(), await walk()],
  };
}

await mkdir(KEPT_ROOT);
try {
  writeTinyCase(KEPT_ROOT);
  writeFiles(KEPT_ROOT, { 'fix.patch': RIGHT_FIX, 'empty.patch': '' });
  const said = {
    host: await bugwalk('host', 'add', 'app'),
    qualify: await bugwalk('qualify', 'case'),
    approve: await bugwalk('approve', 'case'),
    export: await bugwalk('export', 'case', '--out', 'export'),
    import: await bugwalk('import', 'export'),
    grade: await bugwalk('grade', 'export', 'empty.patch'),
    ledger: await spend(),
    ...(await resume()),
  };
  await writeFile(join(KEPT_ROOT, 'said.json'), JSON.stringify(said, null, 2));

  const db = await Database.open(join(home, 'bugwalk.db'));
  const [{ user_version: version }] = await db.query<{ user_version: number }>('PRAGMA user_version');
  await db.close();

  const leftOut = ['home/cache', 'home/keys', 'export', 'fix.patch', 'empty.patch', 'predictions.json'];
  const { tree } = await readFolder(KEPT_ROOT, { skip: (path) => leftOut.includes(path) });
  for (const [path, { bytes }] of tree) {
    const local = [checkout, homedir(), process.execPath].find((place) => bytes.includes(place));
    if (local) console.warn(`${path} names ${local}.`);
  }
  await mkdir(dirname(keptWorkspace(version)), { recursive: true });
  await writeFile(keptWorkspace(version), await packArchive(tree), { flag: 'wx' });
  console.log(`Wrote ${keptWorkspace(version)}.`);
} finally {
  await rm(KEPT_ROOT, { recursive: true });
}
