import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeTinyCase } from '../../test/support/fixtures.ts';
import { generatedSource } from './generated-source.ts';
import { REPORT_MEMORY } from './lab-process.ts';
import { seconds, type Soak } from './soak.ts';

const GROWTH = 10;

/** An admission and an export in a new workspace: their time, and the lab's peak memory. */
async function costOf(soak: Soak, files: number): Promise<{ ms: number; bytes: number }> {
  const workspace = soak.newWorkspace();
  const dir = workspace.newFolder();
  const tiny = writeTinyCase(dir, { host: generatedSource(files) });
  const peak = join(dir, 'peak');
  const cost = { ms: 0, bytes: 0 };
  for (const args of [
    ['qualify', tiny.case],
    ['export', tiny.case, '--out', join(dir, 'export')],
  ]) {
    cost.ms += (await workspace.runOrThrow(args, { node: REPORT_MEMORY, env: { SOAK_PEAK_FILE: peak } })).ms;
    cost.bytes = Math.max(cost.bytes, Number(readFileSync(peak, 'utf8')));
  }
  soak.figure(`${files} files`, `${seconds(cost.ms)}, ${Math.round(cost.bytes / 2 ** 20)} MiB`);
  return cost;
}

export async function scale(soak: Soak): Promise<void> {
  const small = await costOf(soak, soak.options.files);
  const large = await costOf(soak, soak.options.files * GROWTH);
  for (const [name, ratio] of [
    ['time', large.ms / small.ms],
    ['memory', large.bytes / small.bytes],
  ] as const) {
    soak.figure(`${name} ratio`, `${ratio.toFixed(1)}x`);
    soak.report(name, [ratio > GROWTH && `${GROWTH} times the files cost ${ratio.toFixed(1)} times as much`]);
  }
}
