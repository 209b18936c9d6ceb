import { z } from 'zod';
import type { Check } from '../../contract/case.ts';
import type { Entry } from '../../contract/events.ts';
import { Exchange } from '../../contract/observations.ts';
import { clip } from '../agent/window.ts';
import type { Seat } from './lane.ts';

const MOST_CHECKS = 4;
const MOST_EXCHANGES = 4;
const BODY_CHARACTERS = 500;

/** Asks whether a quick qualification showed the spec's symptom. It quotes what the lab recorded, not what the author claims. */
export async function symptomQuestion(
  { spec, bench }: Seat,
  checks: Check[],
  entries: Entry[],
): Promise<string> {
  const results = entries.filter((entry) => entry.type === 'check_ran');

  async function traffic(copy: string, check: Check): Promise<string[]> {
    const hash = results.find((entry) => entry.copy === copy && entry.check === check.id)?.traffic;
    const exchanges = hash
      ? z.array(Exchange).parse(JSON.parse(String(await bench.job.store.blobs.get(hash))))
      : [];
    const body = ({ body }: Exchange['request']) =>
      clip(Buffer.from(body, 'base64').toString(), BODY_CHARACTERS);
    return exchanges
      .slice(-MOST_EXCHANGES)
      .map(
        ({ method, url, request, reply }) =>
          `  ${method} ${url} ${body(request)} -> ${reply ? `${reply.status} ${body(reply)}` : 'no reply'}`,
      );
  }

  const lines = [
    `This bug was asked for: ${spec.title}`,
    spec.behavior,
    '',
    'These checks fail on the app that was handed in.',
  ];
  for (const check of checks.filter(({ detects }) => detects).slice(0, MOST_CHECKS)) {
    const failure =
      results.find((entry) => entry.copy === 'buggy' && entry.check === check.id)?.message ?? '';
    lines.push('', `Check: ${check.title}`, clip(failure, 1000));
    lines.push('Its last requests, to the right app:', ...(await traffic('clean', check)));
    lines.push('And to the app that was handed in:', ...(await traffic('buggy', check)));
  }
  return [...lines, '', 'Is the difference between the two apps the symptom that was asked for?'].join('\n');
}
