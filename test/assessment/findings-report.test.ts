import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Hunt } from '../../src/contract/hunt.ts';
import { reportOn } from '../../src/lab/assessment/hunt/findings/report.ts';
import { tempDir } from '../support/cli.ts';
import { findingOf } from '../support/findings.ts';
import { loop } from '../support/loop.ts';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const NOW = Date.UTC(2026, 2, 29);

const seen = (name: string, more: Partial<Hunt['findings'][number]> = {}) => {
  const { id, title, method, kind, severity } = findingOf(name);
  return { id, title, method, kind, severity, news: 'new' as const, ...more };
};

const huntOf = (
  job: string,
  daysAgo: number,
  findings: Hunt['findings'],
  more: Partial<Hunt> = {},
): Hunt => ({
  ...{
    version: 1,
    job,
    host: 'fruit',
    outcome: 'complete',
    startedAt: NOW - daysAgo * DAY,
    ms: HOUR,
    seed: '1',
  },
  ...{ methods: [], findings, unconfirmed: [], warnings: [], ...more },
});

test('50 bugs in one hour come to $57,400, or 574 times the cost, and each assumption can be set', async () => {
  const { folder, cli } = await loop();
  const findings = Array.from({ length: 50 }, (_, at) =>
    seen(`${at}`, { title: '<script>alert(1)</script>' }),
  );
  await folder.addHunt(huntOf('a1', 1, findings));

  const out = tempDir();
  const { json } = await cli('report', '--out', out);
  expect(json).toMatchObject({ newPerHour: 50, estimate: { netUsd: 57_400, timesCost: 574, costUsd: 100 } });
  expect({ ...JSON.parse(readFileSync(join(out, 'report.json'), 'utf8')), files: json.files }).toEqual(json);
  const page = readFileSync(join(out, 'report.html'), 'utf8');
  expect(page).not.toContain('<script');
  expect(page.replace(/<[^>]+>/g, ' ')).toMatch(
    /an estimate[^]*\$57,400 +574 times the cost[^]*hand +2 [^]* 75 [^]* 100 [^]* 0\.1 [^]* 10,000 /,
  );

  const flags = `--hours-by-hand 1 --usd-per-hour-by-hand 10 --usd-per-hour-running 20 --production-share 0.5 --usd-per-production-bug 4`;
  expect((await cli('report', ...flags.split(' '))).json.estimate).toMatchObject({
    netUsd: 580,
    timesCost: 29,
  });
});

test('a span counts each finding once, and only the fixes that have held', async () => {
  const { folder, findings, found } = await loop();
  const closedAt = (daysAgo: number) => [{ at: NOW - daysAgo * DAY, what: 'closed' as const }];
  await found('old', { status: 'closed', history: closedAt(20) });
  await found('a', { status: 'closed', history: closedAt(2) });
  await found('b', { history: [...closedAt(3), { at: NOW - DAY, what: 'returned' }] });
  const crash = { method: 'fuzz', kind: 'crash', severity: 'critical' } as const;
  await folder.addHunt(huntOf('a0', 30, [seen('old')]));
  await folder.addHunt(huntOf('a1', 10, [seen('a'), seen('b', crash)], { ms: HOUR / 2 }));
  await folder.addHunt(
    huntOf('b2', 1, [seen('b', { ...crash, news: 'returned' }), seen('c')], {
      unconfirmed: [{ ...crash, title: 'Once', why: 'It passes.' }],
    }),
  );

  expect(await reportOn(findings, { weeks: 2 }, NOW)).toMatchObject({
    ...{
      hunts: 2,
      hours: 1.5,
      new: 3,
      newPerHour: 2,
      uniqueShare: 3 / 4,
      unconfirmedShare: 1 / 5,
      fixesVerified: 1,
    },
    bySeverity: { critical: 1, high: 0, medium: 2, low: 0 },
    byMethod: { fuzz: { critical: 1, medium: 0 }, properties: { critical: 0, medium: 2 } },
    weeks: [
      { new: 2, fixesVerified: 0 },
      { new: 1, fixesVerified: 1 },
    ],
    estimate: { bugs: 3, netUsd: 3300 },
  });
  expect(await reportOn(findings, {})).toMatchObject({ hunt: 'b2', new: 1, fixesVerified: 0 });
  expect(await reportOn(findings, { hunt: 'a1' })).toMatchObject({ new: 2, fixesVerified: 1 });
  await expect(reportOn(findings, { hunt: 'a' })).rejects.toThrow('Several hunts');
  expect(await reportOn(findings, { weeks: 1 }, NOW + 100 * DAY)).toMatchObject({
    ...{ hunts: 0, newPerHour: null, uniqueShare: null, unconfirmedShare: null },
    estimate: { netUsd: 0, timesCost: null },
  });
});
