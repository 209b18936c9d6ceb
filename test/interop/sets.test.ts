// Several cases in one set, on hosts that need a browser, an install, a build and PostgreSQL.
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { tempDir, workspace } from '../support/cli.ts';
import { hostFile, SERVER, writeTinyCase } from '../support/fixtures.ts';
import { expectQualified } from '../support/hosts.ts';
import { job, keepLayers, scripted } from './harbor.ts';
import { harness, linesIn } from './swebench.ts';
import { build, noCompose, noTools, tool } from './tools.ts';

const EARLIER_EXPORT = join(import.meta.dirname, '../fixtures/format-1');

/** The tiny app, run from its build, with its items in a database and a package from its install. */
const HEAVY = {
  'bugwalk.yaml': hostFile({
    name: 'stored-fruit',
    install: 'mkdir -p node_modules && cp -R vendor/sql node_modules/',
    build: 'rm -rf built && cp -R src built',
    start: 'node built/server.js',
    services: ['postgres'],
    migrate: `psql "$DATABASE_URL" -c "CREATE TABLE items AS SELECT unnest('{apple,pear,plum}'::text[]) AS name"`,
  }),
  'vendor/sql/package.json': '{ "name": "sql", "type": "module", "main": "index.js" }\n',
  'vendor/sql/index.js': `import { execFileSync } from 'node:child_process';
export default (input) => execFileSync('psql', ['-qAt', process.env.DATABASE_URL], { input }).toString();
`,
  'src/server.js': `import sql from 'sql';\n${SERVER}`
    .replace(/const load = .*/, "const load = () => sql('SELECT name FROM items').trim().split('\\n');")
    .replace(/writeFileSync\(file.*/, "sql(`INSERT INTO items VALUES ('${searchParams.get('name')}')`);"),
};

describe.skipIf(noTools() || noCompose())('a set', () => {
  const lab = workspace();
  const heavy = writeTinyCase(tempDir(), { host: HEAVY }).case;
  beforeAll(async () => {
    for (const kase of [heavy, 'stale-reply'])
      expectQualified(await lab.run(['qualify', kase, '--jobs', '2']));
  });

  async function exportAs(format: string) {
    const out = join(tempDir(), 'tasks');
    const { json, stdout } = await lab.run([
      'export',
      EARLIER_EXPORT,
      heavy,
      'stale-reply',
      '--format',
      format,
      '--out',
      out,
    ]);
    expect(json.tasks, stdout).toHaveLength(3);
    const tasks: { id: string; dir: string }[] = json.tasks;
    return { out, tasks, ids: tasks.map(({ id }) => id) };
  }

  describe('in Harbor', () => {
    let set: Awaited<ReturnType<typeof exportAs>>;
    beforeAll(async () => {
      set = await exportAs('harbor');
      for (const task of set.tasks) await keepLayers(task);
    });

    test('the oracle scores 1 on each task', async () => {
      const { trials } = await job(set.out, '--agent', 'oracle');
      expect(trials.map(({ task, reward, codes }) => [task, reward, codes()])).toEqual(
        set.ids.map((id) => [id, 1, []]),
      );
    });

    test("an agent can run each app's suite as it is told to, and scores 0 with a change that mends nothing", async () => {
      const script = `echo '// looked at' >>src/server.js
export DATA_DIR=$(mktemp -d) PORT=4000 BASE_URL=http://127.0.0.1:4000
if [ -d vendor ]; then
  start-services
  export DATABASE_URL=postgresql://postgres:postgres@127.0.0.1:5432/app
  psql "$DATABASE_URL" -c "CREATE TABLE items AS SELECT unnest('{apple,pear,plum}'::text[]) AS name"
fi
node src/server.js >/dev/null 2>&1 &
until node -e "fetch('$BASE_URL/health')" 2>/dev/null; do kill -0 $! || exit; sleep 0.2; done
if [ -d public ]; then npx playwright test; else node --test test/*.test.js; fi
echo "suite: $?"`;
      const { trials } = await job(set.out, ...scripted(script));
      expect(
        trials.map(({ reward, codes, trajectory }) => [reward, codes(), trajectory?.steps.at(-1)?.message]),
      ).toEqual(set.ids.map(() => [0, ['checks_fail'], expect.stringMatching(/suite: 0\n$/)]));
    });
  });

  test("in SWE-bench's harness, each gold patch is resolved", async () => {
    const { out, tasks, ids } = await exportAs('swebench');
    expect((await tool('swebench', ['dataset', 'check', out])).code).toBe(0);
    const dataset = join(out, 'dataset.jsonl');
    for (const [index, { image }] of linesIn(dataset).entries()) await build(tasks[index]!.dir, image);
    const { run, of } = await harness(dataset, join(out, 'gold.jsonl'));
    expect(run.resolved_ids, ids.map((id) => of(id).log).join()).toEqual(ids);
  });
});
