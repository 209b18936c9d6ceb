// Writes what a walked case says about its bugs: the report, the signature, and why the clean behaviour is right.
import type { CaseFile } from '../../../contract/case.ts';
import { findLeaks, someOf, type Tree } from '../../core/index.ts';
import { erasedBy, type Bench, type MadeCheck } from '../../engine/index.ts';
import type { GitHistory, Shape } from '../../source/index.ts';
import { Dropped } from './dropped.ts';
import { findIntent } from './intent/intent.ts';
import type { ReaderFor } from './intent/model-reader.ts';
import type { Passage } from './intent/passages.ts';
import { limitText } from './limits.ts';
import { erasedFacts } from './report/erased-facts.ts';
import { topicsOf } from './report/trigger.ts';
import { reproduction, walkedReport, type ReportedBug } from './report/write-report.ts';
import type { WitnessedBug } from './witness.ts';

export interface DescribeOptions {
  bench: Bench;
  shapes: Shape[];
  history?: GitHistory;
  readerFor?: ReaderFor;
}

interface ShownBug {
  bug: WitnessedBug;
  witnesses: MadeCheck[];
  /** The witness that the report gives. */
  reported: MadeCheck;
  isAtLoad: boolean;
}

/** Throws `Dropped` if a fix would have to guess a value that the bugs erased. */
export async function describeCase(
  shown: ShownBug[],
  buggy: Tree,
  { bench: { host }, shapes, history, readerFor }: DescribeOptions,
): Promise<{ report: string } & Pick<CaseFile, 'title' | 'signature' | 'expected_because'>> {
  const clean = host.tree;
  const bugs = shown.map(({ bug, reported }): ReportedBug => ({
    check: reported,
    trigger: bug.trigger,
    rules: bug.limit ? [limitText(bug.limit)] : [],
  }));
  // A value in the example does not state a rule, so the rules are worked out as if there were none.
  const unstatedIn = (text: string) => erasedBy(clean, buggy, text).unstated;
  const witnesses = shown.flatMap((each) => each.witnesses.map(({ script }) => script));
  const notInRules = () => unstatedIn(bugs.flatMap(({ rules }) => rules).join(' '));
  bugs.at(-1)?.rules.push(...erasedFacts(notInRules(), clean, buggy, witnesses));
  // A solver can find an erased word in the example. A number there may mean anything.
  const notInReport = unstatedIn(walkedReport(bugs).report);
  const unstated = notInRules().filter((literal) => /^\d/.test(literal) || notInReport.includes(literal));
  if (unstated.length) throw new Dropped('unfair', someOf(unstated));

  function citing({ place, text }: Passage): string {
    const [file, line] = place.split(/:(?=\d+$)/);
    const quote = `${file} says: "${text}"`;
    const givesAway = findLeaks(quote, { clean, buggy, checks: new Map() }).length > 0;
    return givesAway ? `Line ${line} of ${file} says what should happen.` : quote;
  }
  const reasons: string[] = [];
  for (const [at, { bug, witnesses, reported, isAtLoad }] of shown.entries()) {
    const { trigger, rules } = bugs[at] as ReportedBug;
    const about = [
      ...(shapes.find(({ id }) => id === bug.site.shape)?.about ?? []),
      ...(trigger ? topicsOf(trigger) : []),
    ];
    const { because, rule } = await findIntent(
      { site: bug.site, witnesses, input: trigger?.name ?? bug.limit?.name, about },
      { host, isAtLoad, history, read: readerFor?.(buggy, reproduction(reported)) },
    );
    reasons.push(because);
    if (rule) rules.push(citing(rule));
  }
  return { ...walkedReport(bugs), expected_because: reasons.join('\n') };
}
