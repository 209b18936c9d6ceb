// What the agents are told.
import type { Baseline } from '../../../contract/host.ts';
import type { Spec } from '../../../contract/race.ts';
import { clip } from '../../agents/index.ts';
import { plural, someOf } from '../../core/index.ts';
import { lintCommands } from '../../engine/index.ts';
import type { Host } from '../../source/index.ts';
import { blindSpotsNear } from '../walk/index.ts';
import type { Bug, LaneContext } from './lane.ts';

const lines = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join('\n');

export const specWords = ({ title, behavior, where = [] }: Spec): string =>
  [title, behavior, ...where].join(' ');

/** `room` is the bytes that the model can be sent in all. Lists take a part of it. */
export async function authorTask(
  { spec, bench: { host, baseline, job }, tries }: LaneContext,
  room: number,
): Promise<string> {
  const spots = await blindSpotsNear(job.store, host, specWords(spec));
  const sources = spec.sources?.map((source) =>
    typeof source === 'string' ? source : [source.title, source.url].filter(Boolean).join(' '),
  );
  return lines(
    `# The bug to build: ${spec.title}`,
    spec.behavior,
    spec.where && `Where to look: ${spec.where.join('; ')}`,
    spec.why_tests_miss && `Why the suite should miss it: ${spec.why_tests_miss}`,
    spec.checks && `What the checks should cover: ${spec.checks.join('; ')}`,
    spec.grading_rule && `The rule that your checks must hold a fix to: ${spec.grading_rule}`,
    sources && `Drawn from: ${sources.join('; ')}`,
    `You have ${plural(tries, 'try', 'tries')}.\n`,
    howItRuns(host, room / 16),
    `\n# What its suite covers: ${plural(baseline.passed.length, 'test')}`,
    coverage(baseline, room / 8),
    spots.length > 0 && '\n# Changes near this behavior that the suite is known to miss',
    ...spots.map(({ file, line, shape }) => `${file}:${line}: ${shape.replaceAll('-', ' ')}`),
  );
}

export const probeWriterTask = ({ bench }: LaneContext, { patch, report }: Bug, room: number): string =>
  lines(
    '# The report',
    clip(report, room / 8),
    '\n# The change that made the bug, from the original code to what you have',
    clip(patch, room / 4),
    howItRuns(bench.host, room / 16),
  );

export function howItRuns(host: Host, room: number): string {
  const { name, dir, build, start, ready, port, suite, source, services } = host.file;
  const files = [...host.tree.keys()].filter((path) => host.scope.isSource(path)).sort();
  const address = port ? `http://127.0.0.1:${port}` : '$BASE_URL';
  const lint = lintCommands(host);
  return lines(
    `# The app: ${name}`,
    `It is installed${build ? ' and built' : ''}. PORT, BASE_URL and DATA_DIR are set${services ? `, and so are the variables of its running services (${services.join(', ')})` : ''}.`,
    dir && `Its commands run in /workspace/app/${dir}.`,
    build && `Build, after each edit: ${build}`,
    `Start: ${start}`,
    `To look at it, start it and ask in one command: (${start}) & sleep 2; node -e 'fetch(process.argv[1]).then((r) => r.text()).then(console.log)' "${address}${ready}"`,
    `Suite: ${suite.map(({ command }) => command).join('; ')}`,
    lint.length > 0 && `Lint and types: ${lint.join('; ')}`,
    `Source (${source.join(', ')}): ${someOf(files, Math.floor(room / 40))}`,
  );
}

/** Each file's titles, or as many of them as fit. */
function coverage({ passed }: Baseline, room: number): string {
  const files = new Map<string, string[]>();
  for (const { suite, file, title } of passed) {
    const name = file || suite || 'tests';
    files.set(name, [...(files.get(name) ?? []), title]);
  }
  const listed = (most: number) =>
    [...files]
      .map(([file, titles]) => `${file}: ${most ? someOf(titles, most) : plural(titles.length, 'test')}`)
      .join('\n');
  return [Infinity, 20, 10, 5, 2].map(listed).find((text) => text.length <= room) ?? clip(listed(0), room);
}
