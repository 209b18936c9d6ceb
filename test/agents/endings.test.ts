import { expect, test } from 'vitest';
import { CapReached, Overrun } from '../../src/lab/agents/ledger/caps.ts';
import { failJobOnCallFailure } from '../../src/lab/agents/model/call-failure.ts';
import { ContextOverflow, ProviderFault } from '../../src/lab/agents/model/faults.ts';
import { nameEnding } from '../../src/lab/agents/session/ending.ts';
import { Stopped } from '../../src/lab/core/job/stop.ts';

const capReached = (cap: 'lane' | 'job', cause?: Error) =>
  Object.assign(new CapReached({ cap, limit: 10_000, settled: 0, reserved: 0, open: 0 }, 20_000), { cause });
const outage = new ProviderFault('server', 'The provider answered 500.');

test.each([
  [new Stopped('interrupted'), 'interrupted'],
  [capReached('lane'), 'spend_cap'],
  [capReached('lane', outage), 'provider_fault'],
  [new Overrun(), 'overrun'],
  [new ContextOverflow('Too long.'), 'provider_fault'],
  [new TypeError('A mistake of the lab'), 'lab_fault'],
])('%s ends a lane as %s', (error, ending) => expect(nameEnding(error).ending).toBe(ending));

test("a workflow's own name for a cap replaces only that cap's", () => {
  const messages = { lane: ({ shortfall }: CapReached) => `The attempt's budget ${shortfall}` };
  expect(nameEnding(capReached('lane'), messages).message).toMatch(
    /^The attempt's budget of \$0\.01 has no room/,
  );
  expect(nameEnding(capReached('job'), messages).message).toMatch(/^The job's budget of/);
});

test('a job with no lanes also names the provider whose failed calls used up its budget', () => {
  expect(() => failJobOnCallFailure(capReached('job', outage))).toThrow(
    /^The provider answered 500\. .* Raise the budget\.$/,
  );
});
