import { writeTinyCase } from '../../test/support/fixtures.ts';
import { AdmissionSeries } from './admission-series.ts';
import { generatedSource } from './generated-source.ts';
import { checkInvariants } from './invariants.ts';
import type { ResourceUsage } from './lab-process.ts';
import { tally, type Soak } from './soak.ts';
import { verdictAndCodes } from './workspace.ts';

const MiB = 2 ** 20;
const MAX_PEAK_BYTES = 600e6;
/** Only one admission in this many runs in Docker, where it costs as much as several local ones. */
const DOCKER_EVERY = 12;

/** The usage after one admission. The heap may still hold garbage, so its size is the minimum of the last few readings. */
function usageAfter(series: ResourceUsage[], index: number): ResourceUsage | undefined {
  const recent = series.slice(Math.max(0, index - Math.floor(series.length / 5)), index + 1);
  const usage = series[index];
  return usage && { ...usage, heap: Math.min(...recent.map(({ heap }) => heap)) };
}

/** Compares the end with the half-way point, by when code is compiled and caches are full. */
export function growthViolations(series: ResourceUsage[]): string[] {
  const [middle, last] = [
    usageAfter(series, Math.floor((series.length - 1) / 2)),
    usageAfter(series, series.length - 1),
  ];
  if (!middle || !last) return [];
  // One admission's journal is over 100 KiB, so a lab that kept every journal would exceed this.
  const allowed = { heap: MiB + 20 * 1024 * (series.length / 2), rss: 64 * MiB, descriptors: 0, sockets: 0 };
  return (Object.keys(allowed) as (keyof ResourceUsage)[])
    .filter((key) => last[key] - middle[key] > allowed[key])
    .map((key) => `${key} grew from ${middle[key]} to ${last[key]}`);
}

/** Extends the series to `--admissions`, and checks that the lab process's resources do not grow. */
export async function leaks(soak: Soak): Promise<void> {
  const series = await AdmissionSeries.of(soak);
  const { labProcess, admissions } = series;
  const { case: dir } = writeTinyCase(labProcess.workspace.newFolder(), {
    host: generatedSource(soak.options.leakFiles),
  });
  const hasEngine = !soak.lacksEngine('admissions in Docker');
  for (let added = 0; admissions.length < soak.options.admissions; added++) {
    const json = await series.admit(dir, { inDocker: hasEngine && added % DOCKER_EVERY === 0 });
    soak.report(`admission ${admissions.length}`, [json.verdict !== 'qualified' && verdictAndCodes(json)]);
  }
  const peak = labProcess.peakBytes();
  await labProcess.close();

  soak.figure(
    'admissions',
    `${tally(admissions.map(({ verdictAndCodes }) => verdictAndCodes.split(' ')[0] ?? ''))}; ${tally(admissions.map(({ sandbox }) => sandbox))}`,
  );
  const points = [0, Math.floor((admissions.length - 1) / 2), admissions.length - 1].flatMap(
    (index) => usageAfter(admissions, index) ?? [],
  );
  const show = (name: string, of: (usage: ResourceUsage) => string | number) =>
    soak.figure(`${name}: first, middle, last`, points.map(of).join(', '));
  show('heap, MiB', ({ heap }) => (heap / MiB).toFixed(1));
  show('resident, MiB', ({ rss }) => (rss / MiB).toFixed(0));
  soak.figure('peak resident, MiB', (peak / MiB).toFixed(0));
  show('descriptors', ({ descriptors }) => descriptors);
  show('sockets', ({ sockets }) => sockets);
  soak.report('at the end', [
    peak > MAX_PEAK_BYTES && `the resident size reached ${peak}`,
    ...growthViolations(admissions),
    ...(await checkInvariants(labProcess.workspace, soak.engine)),
  ]);
}
