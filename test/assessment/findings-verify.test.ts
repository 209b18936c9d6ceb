// The loop's main road. Its side roads are in long/findings.test.ts.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BUGGY, CLEAN } from '../support/fixtures.ts';
import { REPO } from '../support/github.ts';
import { loop } from '../support/loop.ts';

test('a failure comments, two passes close and archive, and a bug that returns reopens', async () => {
  const { github, found, folder, file, verify, write } = await loop();
  const id = await found('a');
  await found('b', { severity: 'low' });
  await file();
  const [issue, other] = github.issues;

  issue!.labels = ['bug', 'Fixed'];
  expect(await verify({ repo: REPO })).toEqual([1, 'failed']);
  expect(issue).toMatchObject({
    ...{ state: 'open', labels: ['bug'] },
    comments: [expect.stringMatching(/still fails[^]*matches in any case/)],
  });

  write(CLEAN);
  issue!.labels = ['fixed'];
  expect(await verify({ repo: REPO })).toEqual([0, 'closed']);
  expect(issue).toMatchObject({ state: 'closed', state_reason: 'completed', labels: [] });
  expect(issue!.comments[1]).toMatch(
    /two fresh copies in a row. It still fails on the code that had the bug/,
  );
  expect(folder.folderOf(id)).toBe(join(folder.dir, 'archive', id));

  write(BUGGY);
  expect(await verify({ repo: REPO })).toEqual([1, 'returned']);
  expect([issue!.state, issue!.comments.length]).toEqual(['open', 3]);
  expect(folder.folderOf(id)).toBe(join(folder.dir, 'open', id));
  const history = (await folder.get(id))?.history.map(({ what }) => what);
  expect(history).toEqual(['found', 'filed', 'failed', 'closed', 'returned']);
  expect(other).toMatchObject({ state: 'open', comments: [] });
});
