// What a certificate says of a case's making.
import { expect, onTestFinished, test } from 'vitest';
import { reserve } from '../../src/lab/agents/ledger/ledger.ts';
import { openLab } from '../../src/lab/api/lab.ts';
import { certifiedIntent } from '../../src/lab/proof/export/intent.ts';
import { addContributions } from '../../src/lab/proof/export/origin.ts';
import { tempDir } from '../support/cli.ts';

const CRASH = 'With the change, the app fails with 500 where it answered 200';
const DOUBT = 'Intent unconfirmed: decide whether the clean behavior is the right one.';

test.each([
  [undefined, false, 'unconfirmed'],
  ['The README says that days are local', false, 'documented'],
  [CRASH, false, 'crash'],
  ['Data is lost: with the change, `name` is written as "a" and reads back as ""', false, 'data_loss'],
  [`${CRASH}\n${DOUBT}`, false, 'unconfirmed'],
  [DOUBT, true, 'approved'],
])('the intent of %j, kept by a person: %s, is %s', (expected_because, isKept, intent) => {
  expect(certifiedIntent({ expected_because }, isKept)).toBe(intent);
});

test("a helper's calls of unknown cost count beside a race's", async () => {
  const lab = await openLab(tempDir());
  onTestFinished(() => lab.close());
  const account = { job: 'design', purpose: 'test', jobCap: 1e9 };
  await reserve(lab, account, { model: 'm', micros: 8000 }, new AbortController().signal);
  const help = [{ job: 'design', role: 'designer' as const, modelId: null }];
  expect(await addContributions(lab, undefined, help)).toMatchObject({ spendUsd: 0, uncertainUsd: 0.008 });
  expect(await addContributions(lab, { models: [], spendUsd: 1, uncertainUsd: 0.5 }, help)).toMatchObject({
    spendUsd: 1,
    uncertainUsd: 0.508,
  });
});
