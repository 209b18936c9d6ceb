import { expect, test } from 'vitest';
import { workspace } from '../support/cli.ts';
import { journalOf } from '../support/journal.ts';

test(
  'a Playwright suite is screened in fewer runs than it catches sites, with the same result as one by one',
  { tags: 'long' },
  async () => {
    const lab = workspace();
    const { json, stderr } = await lab.run([
      'walk',
      'task-report',
      '--count',
      '0',
      '--only',
      'src/paging.js',
      '--jobs',
      '1',
    ]);
    // As found by running, for each site by itself, all tests that reach it.
    expect(
      json.blindSpots.map(({ shape, line }) => `${shape} ${line}`),
      stderr,
    ).toEqual(['nullish-to-or 12', 'nullish-to-or 14', 'boundary-included 23']);
    const caught = json.candidates.filter(({ dropped }) => dropped === 'caught');
    for (const { detail } of caught) expect(detail).toMatch(/^tests\/api\/listing.spec.js › (?!.*bugwalk)/);

    const entries = await journalOf(lab.home, json.job);
    const runs = entries.filter(
      ({ type, phase, copy }) => type === 'phase_ended' && phase === 'suite' && copy.startsWith('screening'),
    );
    expect(runs.length).toBeLessThan(caught.length);
  },
);
