// `npm run bench:walk`: times a whole walk. docs/speed.md has the method.
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { ProgressPrinter } from '../src/cli/progress.ts';
import { WALK_STAGES } from '../src/contract/funnel.ts';
import { openLab } from '../src/lab/api/lab.ts';
import { walk } from '../src/lab/authoring/walk/walk.ts';

const program = new Command('npm run bench:walk --')
  .argument('[host]', 'a folder, or a bundled host', 'task-report')
  .option('--count <n>', 'how many cases to make', Number, 30)
  .option('--out <dir>', 'keep the cases in this folder')
  .option('--workspace <dir>', 'keep the workspace, and so the journal, in this folder')
  .parse();
const { count, out, workspace } = program.opts<{ count: number; out?: string; workspace?: string }>();
const [host] = program.processedArgs as [string];

const interrupted = new AbortController();
process.on('SIGINT', () => interrupted.abort());
const scratch = mkdtempSync(join(tmpdir(), 'bugwalk-bench-'));
const lab = await openLab(workspace ?? join(scratch, 'home'));
const progress = new ProgressPrinter(process.stderr);

try {
  const marks: { began?: number; first?: number } = {};
  const { cases, funnel, outcome } = await walk(lab, host, {
    count,
    out: out ?? join(scratch, 'cases'),
    sandbox: 'local',
    signal: interrupted.signal,
    onEntry(entry) {
      progress.show(entry);
      // The host is installed and has its baseline by then.
      if (entry.type === 'walk_planned') marks.began = entry.at;
      if (entry.type === 'candidates' && entry.candidates.some(({ dir }) => dir)) marks.first ??= entry.at;
    },
  });
  const minutes = (at = NaN) => (at - (marks.began ?? NaN)) / 60_000;
  const whole = minutes(Date.now());
  console.log(`${host}, local sandbox, ${outcome}
machine    ${availableParallelism()} cores (${cpus()[0]?.model}), Node ${process.versions.node}
funnel     ${WALK_STAGES.map((stage) => `${funnel[stage]} ${stage}`).join(', ')}
dropped    ${JSON.stringify(funnel.dropped)}
first      after ${minutes(marks.first).toFixed(1)} min
cases      ${cases.length} from ${new Set(cases.map(({ shape }) => shape)).size} shapes in ${whole.toFixed(1)} min
rate       ${((60 * cases.length) / whole).toFixed(1)} an hour`);
} finally {
  await lab.close();
  rmSync(scratch, { recursive: true, force: true });
}
