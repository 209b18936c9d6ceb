// The tasks that a lane's agents are given.
import type { Baseline } from '../../../contract/host.ts';
import type { Spec } from '../../../contract/race.ts';
import { howItRuns } from '../../agents/index.ts';
import { clip, plural, someOf } from '../../core/index.ts';
import { blindSpotsNear } from '../walk/index.ts';
import type { AuthorProgress, Bug, LaneContext } from './lane.ts';

const lines = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join('\n');

export const specWords = ({ title, behavior, where = [] }: Spec): string =>
  [title, behavior, ...where].join(' ');

/** `maxBytes` is how much the model can be sent in all. Each list gets a fixed share of it. */
export async function authorTask(
  { spec, bench: { host, baseline, job }, tries }: LaneContext,
  maxBytes: number,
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
    howItRuns(host, maxBytes / 16),
    `\n# What its suite covers: ${plural(baseline.passed.length, 'test')}`,
    suiteListing(baseline, maxBytes / 8),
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

export const probeWriterTask = ({ bench }: LaneContext, { patch, report }: Bug, maxBytes: number): string =>
  lines(
    '# The report',
    clip(report, maxBytes / 8),
    '\n# The change that made the bug, from the original code to what you have',
    clip(patch, maxBytes / 4),
    howItRuns(bench.host, maxBytes / 16),
  );

/** Lists each test file with as many of its tests' titles as fit. */
function suiteListing({ passed }: Baseline, maxBytes: number): string {
  const files = new Map<string, string[]>();
  for (const { suite, file, title } of passed) {
    const name = file || suite || 'tests';
    files.set(name, [...(files.get(name) ?? []), title]);
  }
  const listing = (maxTitles: number) =>
    [...files]
      .map(
        ([file, titles]) =>
          `${file}: ${maxTitles ? someOf(titles, maxTitles) : plural(titles.length, 'test')}`,
      )
      .join('\n');
  return (
    [Infinity, 20, 10, 5, 2].map(listing).find((text) => text.length <= maxBytes) ??
    clip(listing(0), maxBytes)
  );
}
