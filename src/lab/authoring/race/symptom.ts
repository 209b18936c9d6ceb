import { z } from 'zod';
import type { Check } from '../../../contract/case.ts';
import type { Entry } from '../../../contract/events.ts';
import { Exchange } from '../../../contract/observations.ts';
import { clip } from '../../agents/index.ts';
import { bodyText } from '../../engine/index.ts';
import type { LaneContext } from './lane.ts';

const MOST_CHECKS = 4;
const MOST_EXCHANGES = 4;
const REPLY_CHARACTERS = 500;

/** What differs from copy to copy anyway: ids and times. */
const NOISE = /[0-9a-f]{8}-[0-9a-f-]{27}|\d{2}:\d{2}:\d{2}\.\d+Z/g;

const replyOf = (exchange?: Exchange) =>
  exchange?.reply ? `${exchange.reply.status} ${bodyText(exchange.reply)}` : 'no reply';

/** Where two replies first differ, or -1. */
function firstDifference(a: string, b: string): number {
  const [one = '', other = ''] = [a, b].map((text) =>
    text.replace(NOISE, (noise) => '#'.repeat(noise.length)),
  );
  if (one === other) return -1;
  let at = 0;
  while (one[at] === other[at]) at++;
  return at;
}

/** The last exchanges whose replies differ, each around its first difference. With none, simply the last. */
export function differingExchanges(right: Exchange[], wrong: Exchange[]): string[] {
  const pairs = wrong.map((exchange, index) => {
    const twin =
      right[index]?.url === exchange.url
        ? right[index]
        : (right.find(({ url }) => url === exchange.url) ?? right[index]);
    const replies = [replyOf(twin), replyOf(exchange)] as const;
    return { exchange, replies, at: firstDifference(...replies) };
  });
  const differing = pairs.filter(({ at }) => at >= 0);
  return (differing.length ? differing : pairs)
    .slice(-MOST_EXCHANGES)
    .flatMap(({ exchange, replies, at }) => {
      const from = Math.max(0, at - REPLY_CHARACTERS / 2);
      const [before, after] = replies.map(
        (text) => `${from ? '…' : ''}${text.slice(from, from + REPLY_CHARACTERS)}`,
      );
      return [
        `  ${exchange.method} ${exchange.url} ${clip(bodyText(exchange.request), 300)}`,
        `    right app: ${before}`,
        `    handed in: ${after}`,
      ];
    });
}

/** Asks whether a quick qualification showed the spec's symptom. It quotes what the lab recorded, not what the author claims. */
export async function symptomQuestion(
  { spec, bench }: LaneContext,
  checks: Check[],
  entries: Entry[],
): Promise<string> {
  const results = entries.filter((entry) => entry.type === 'check_ran');
  const resultOf = (copy: string, check: Check) =>
    results.find((entry) => entry.copy === copy && entry.check === check.id);
  async function traffic(copy: string, check: Check): Promise<Exchange[]> {
    const hash = resultOf(copy, check)?.traffic;
    return hash ? z.array(Exchange).parse(JSON.parse(String(await bench.job.store.blobs.get(hash)))) : [];
  }

  const lines = [
    `This bug was asked for: ${spec.title}`,
    spec.behavior,
    ...(spec.grading_rule ? [`A fix is to be graded by this rule: ${spec.grading_rule}`] : []),
    '',
    'These checks fail on the app that was handed in.',
  ];
  for (const check of checks.filter(({ detects }) => detects).slice(0, MOST_CHECKS)) {
    lines.push(
      '',
      `Check: ${check.title}`,
      clip(resultOf('buggy', check)?.message ?? '', 1000),
      'Its requests:',
    );
    lines.push(...differingExchanges(await traffic('clean', check), await traffic('buggy', check)));
  }
  return [...lines, '', 'Is the difference between the two apps the symptom that was asked for?'].join('\n');
}
