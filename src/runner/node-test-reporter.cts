// Added to a host's node:test run. Its JUnit report has no trace of a failure that belongs to a `describe`
// block itself, as when its `after` hook throws, so this appends a line for each to $BUGWALK_FAULTS.
import { appendFileSync } from 'node:fs';

interface TestEvent {
  type: string;
  data: { name: string; details?: { type?: string; error?: { failureType?: string } } };
}

// eslint-disable-next-line require-yield -- A reporter is a generator, and this one prints nothing.
export = async function* report(events: AsyncIterable<TestEvent>): AsyncGenerator<string> {
  for await (const { type, data } of events) {
    const why = data.details?.error?.failureType ?? '';
    if (
      type === 'test:fail' &&
      data.details?.type === 'suite' &&
      /^(hookFailed|testCodeFailure)$/.test(why)
    ) {
      appendFileSync(
        process.env.BUGWALK_FAULTS ?? '',
        `${JSON.stringify(data.name)} fails outside its tests\n`,
      );
    }
  }
};
