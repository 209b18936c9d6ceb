// Shows a model how the replies to a check's requests differ between a right app and a wrong one.
import type { Exchange } from '../../../contract/observations.ts';
import { clip } from '../../core/index.ts';
import { bodyText } from '../executor/observe.ts';

const MAX_EXCHANGES = 4;
const MAX_REPLY_CHARACTERS = 500;

/** UUIDs and times of day, which differ between any two copies. */
const NOISE = /[0-9a-f]{8}-[0-9a-f-]{27}|\d{2}:\d{2}:\d{2}\.\d+Z/g;

const replyText = (exchange?: Exchange) =>
  exchange?.reply ? `${exchange.reply.status} ${bodyText(exchange.reply)}` : 'no reply';

/** Returns the index at which two replies first differ, ignoring noise, or -1. */
function firstDifference(a: string, b: string): number {
  const [one = '', other = ''] = [a, b].map((text) =>
    text.replace(NOISE, (noise) => '#'.repeat(noise.length)),
  );
  if (one === other) return -1;
  let at = 0;
  while (one[at] === other[at]) at++;
  return at;
}

/**
 * Returns lines that quote the last few exchanges whose replies differ, each around its first difference. If no
 * reply differs, it quotes the last few exchanges.
 */
export function differingExchanges(right: Exchange[], wrong: Exchange[]): string[] {
  const pairs = wrong.map((exchange, index) => {
    const counterpart =
      right[index]?.url === exchange.url
        ? right[index]
        : (right.find(({ url }) => url === exchange.url) ?? right[index]);
    const replies = [replyText(counterpart), replyText(exchange)] as const;
    return { exchange, replies, at: firstDifference(...replies) };
  });
  const differing = pairs.filter(({ at }) => at >= 0);
  return (differing.length ? differing : pairs).slice(-MAX_EXCHANGES).flatMap(({ exchange, replies, at }) => {
    const from = Math.max(0, at - MAX_REPLY_CHARACTERS / 2);
    const [before, after] = replies.map(
      (text) => `${from ? '…' : ''}${text.slice(from, from + MAX_REPLY_CHARACTERS)}`,
    );
    return [
      `  ${exchange.method} ${exchange.url} ${clip(bodyText(exchange.request), 300)}`,
      `    right app: ${before}`,
      `    handed in: ${after}`,
    ];
  });
}
