// What the agents are told.
import type { Baseline } from '../../../contract/host.ts';
import type { Spec } from '../../../contract/race.ts';
import { howItRuns } from '../../agents/index.ts';
import { clip, plural, someOf } from '../../core/index.ts';
import { blindSpotsNear } from '../walk/index.ts';
import type { AuthorProgress, Bug, LaneContext } from './lane.ts';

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

/** Returns the sections to add to the task of an author that starts a new conversation in the middle of its work. */
export const progressSections = ({ work, advice }: AuthorProgress): string[] => [
  ...(work
    ? ['# Your earlier work', 'You were stopped. Your files are as you left them: go on from there.']
    : []),
  ...(advice ? ['# Your last try', advice] : []),
];

export const probeWriterTask = ({ bench }: LaneContext, { patch, report }: Bug, room: number): string =>
  lines(
    '# The report',
    clip(report, room / 8),
    '\n# The change that made the bug, from the original code to what you have',
    clip(patch, room / 4),
    howItRuns(bench.host, room / 16),
  );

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
