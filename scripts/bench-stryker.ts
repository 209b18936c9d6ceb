// `npm run bench:stryker`: times StrykerJS and the walk's screening on the same mutants. docs/speed.md has the method.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { hasReached } from '../src/contract/funnel.ts';
import { openLab } from '../src/lab/api/lab.ts';
import { Candidates } from '../src/lab/authoring/walk/candidates.ts';
import { createSuiteScreens } from '../src/lab/authoring/walk/screening/screens.ts';
import { screenSites } from '../src/lab/authoring/walk/screening/survivors.ts';
import { runJob } from '../src/lab/core/job/job.ts';
import { prepareBench } from '../src/lab/engine/baseline/prepare.ts';
import type { Bench } from '../src/lab/engine/copy/bench.ts';
import { commandOptions } from '../src/lab/engine/copy/commands.ts';
import { withCopy } from '../src/lab/engine/copy/copy.ts';
import { mutantCopies } from '../src/lab/engine/mutants/mutant-copy.ts';
import { switched } from '../src/lab/engine/mutants/switches.ts';
import { chooseSandbox } from '../src/lab/engine/sandbox/backends.ts';
import { runCommand } from '../src/lab/engine/sandbox/run.ts';
import { instrumentCommand } from '../src/lab/engine/suite/instrument.ts';
import { findHost } from '../src/lab/source/host/registry.ts';
import { isScript } from '../src/lab/source/shape/syntax.ts';
import { strykerSites } from '../src/lab/source/shape/stryker.ts';

const STRYKER = ['@stryker-mutator/core@9', '@stryker-mutator/vitest-runner@9'];
const FILES = ['cache', 'calendar', 'csv', 'paging', 'text'].map((name) => `src/${name}.js`);
const program = new Command('npm run bench:stryker --')
  .argument(
    '[file...]',
    'the files to mutate; by default five of task-report, or all the scripts of another host',
  )
  .option('--vitest <host>', 'a host whose one suite is Vitest, in place of task-report')
  .option('--workspace <dir>', 'a workspace that has the host, in place of a new one')
  .option('--keep <file>', "save Stryker's run in this file, or use the saved one")
  .parse();
const { vitest, workspace, keep } = program.opts<{ vitest?: string; workspace?: string; keep?: string }>();
const scratch = mkdtempSync(join(tmpdir(), 'bugwalk-bench-'));

/** Stryker has no runner for Playwright. Each run gets an app on a free port, and stops at the first failure. */
const COMMAND = `export DATA_DIR=$(mktemp -d); mkfifo "$DATA_DIR/log"
PORT=0 node src/server.js >"$DATA_DIR/log" & app=$!
read -r line <"$DATA_DIR/log" &&
  BASE_URL=\${line##* } node node_modules/@playwright/test/cli.js test --max-failures=1 --output="$DATA_DIR/results"
code=$?; kill -9 $app; rm -r "$DATA_DIR"; exit $code`;

interface Run {
  report: string;
  ms: number;
}

async function stryker(bench: Bench, files: string[]): Promise<Run> {
  const install = ['install', '--silent', '--legacy-peer-deps', '--prefix', scratch, ...STRYKER];
  execFileSync('npm', install, { stdio: 'inherit' });
  const [config, report] = [join(scratch, 'stryker.json'), join(scratch, 'report.json')];
  const plugin = join(scratch, 'node_modules/@stryker-mutator/vitest-runner/dist/src/index.js');
  const runner = vitest
    ? { testRunner: 'vitest', coverageAnalysis: 'perTest', plugins: [plugin], inPlace: true }
    : // With its usual limit, a survivor that shares the cores runs out of time and counts as detected.
      { commandRunner: { command: COMMAND }, timeoutMS: 20_000 };
  const options = { mutate: files, concurrency: bench.backend.capacity, ...runner };
  writeFileSync(
    config,
    JSON.stringify({ ...options, reporters: ['json'], jsonReporter: { fileName: report } }),
  );

  return withCopy(bench, { id: 'stryker', tree: bench.host.tree, saveCacheAs: 'clean' }, async (copy) => {
    const { command, env } = await instrumentCommand(copy, {
      runner: 'junit',
      command: `"${scratch}/node_modules/.bin/stryker" run "${config}"`,
    });
    // Stryker's runner imports the app's own Vitest.
    if (vitest)
      symlinkSync(`${copy.sandbox.root}/app/node_modules/vitest`, join(scratch, 'node_modules/vitest'));
    const began = Date.now();
    const { code, output } = await runCommand(copy.sandbox, command, {
      ...commandOptions(bench, { ...env, ...bench.host.file.suite[0]?.env }),
      limitMs: 86_400_000,
      signal: bench.job.signal,
    });
    if (code !== 0) throw new Error(output.toString());
    return { report: readFileSync(report, 'utf8'), ms: Date.now() - began };
  });
}

const interrupted = new AbortController();
process.on('SIGINT', () => interrupted.abort());
const lab = await openLab(workspace ?? join(scratch, 'home'));
try {
  const host = await findHost(lab, vitest ?? 'task-report');
  if (!host) throw new Error(`There is no host ${vitest}.`);
  const scripts = [...host.tree.keys()].filter((path) => host.scope.isSource(path) && isScript(path));
  const files = program.args.length ? program.args : vitest ? scripts : FILES;
  await runJob(lab, { kind: 'walk', subject: 'bench' }, { signal: interrupted.signal }, async (job) => {
    const bench = await prepareBench(job, host, await chooseSandbox('local', { trusted: true }), {});
    const theirs =
      keep && existsSync(keep)
        ? (JSON.parse(readFileSync(keep, 'utf8')) as Run)
        : await stryker(bench, files);
    if (keep) writeFileSync(keep, JSON.stringify(theirs));

    const sitesIn = (report: string) =>
      strykerSites(host.tree, () => true, Buffer.from(report), 'The report');
    const sites = sitesIn(theirs.report.replace(/"status":"\w+"/g, '"status":"Survived"'));
    const began = Date.now();
    const withMutantCopy = mutantCopies(bench, switched(host.tree, sites));
    const screens = await withMutantCopy('watching', (copy) => createSuiteScreens(copy, bench.baseline));
    const candidates = new Candidates(job);
    candidates.update(sites, () => ({ stage: 'built' }));
    await screenSites(sites, { sites, candidates, screens, withMutantCopy }, bench.backend.capacity);
    const ms = Date.now() - began;

    const mutants = theirs.report.match(/"mutatorName"/g)?.length ?? 0;
    const change = ({ file, start, end, wrong }: (typeof sites)[number]) =>
      `${file} ${start} ${end} ${wrong}`;
    const missed = new Set(sitesIn(theirs.report).map(change));
    const survivors = sites.filter((site) => hasReached(candidates.of(site), 'survived'));
    const disputed = sites.filter((site) => survivors.includes(site) !== missed.has(change(site)));
    console.log(`${host.file.name}, ${files.length} files
Stryker    ${mutants} mutants in ${(theirs.ms / 1000).toFixed(0)} s
walk       ${sites.length} of them in ${(ms / 1000).toFixed(0)} s
survivors  ${missed.size} by Stryker, ${survivors.length} by the walk; they differ on ${disputed.map(({ id }) => id).join(', ') || 'none'}
speed-up   ${(theirs.ms / mutants / (ms / sites.length)).toFixed(1)}x a mutant`);
    return { outcome: 'complete' };
  });
} finally {
  await lab.close();
  rmSync(scratch, { recursive: true, force: true });
}
