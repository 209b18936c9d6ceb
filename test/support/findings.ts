// Findings on the tiny host, as a hunt would leave them.
import { join } from 'node:path';
import type { Finding } from '../../src/contract/hunt.ts';
import { findingId } from '../../src/lab/assessment/hunt/findings/folder.ts';
import { openFindings } from '../../src/lab/assessment/hunt/findings/location.ts';
import type { Store } from '../../src/lab/core/store/store.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { BUGGY, hostFiles, writeFiles, type Files } from './fixtures.ts';

export const CHECK = `import { expect, test } from '@playwright/test';

test('finds capitals', async ({ request }) => {
  expect(await (await request.get('/items?q=PEAR')).json(), 'matches in any case').toEqual(['pear']);
});
`;

export const findingOf = (errorSignature: string, changes: Partial<Finding> = {}): Finding => ({
  ...{ version: 1, id: findingId(errorSignature), host: 'fruit', errorSignature },
  ...{
    title: 'Search misses words in capitals',
    method: 'properties',
    kind: 'own_property',
    severity: 'medium',
  },
  signature: {
    ...{ inputs: 'GET /items?q=PEAR', precondition: 'cold', env: 'any' },
    ...{ assertion_that_fails: 'the pear is found', actual_output: 'an empty list' },
  },
  check: { title: 'finds capitals', failsWith: 'matches in any case' },
  ...{ log: '', failedOn: '0'.repeat(64), status: 'open', history: [{ at: Date.now(), what: 'found' }] },
  ...changes,
});

/** Writes the host with its bug to `<dir>/app`. Its findings are kept inside it, as in a repository. */
export async function buggyHost(store: Store, dir: string, changes: Files = {}) {
  const app = writeFiles(join(dir, 'app'), hostFiles({ 'src/search.js': BUGGY, ...changes }));
  const at = { host: app, findings: writeFiles(join(app, 'findings'), { '.keep': '' }) };
  const findings = await openFindings(store, at);
  const failedOn = await store.blobs.putTree(findings.host.tree);
  return {
    ...{ app, at, findings, folder: findings.folder },
    async found(name: string, more: Partial<Finding> = {}, check = CHECK): Promise<string> {
      await findings.folder.add(findingOf(name, { failedOn, ...more }), treeOf({ 'finding.spec.ts': check }));
      return findingId(name);
    },
    write: (code: string) => void writeFiles(app, { 'src/search.js': code }),
  };
}
