import { join } from 'node:path';
import { checksFile, fixTo, suiteFile, writeTinyCase, type Files } from '../../test/support/fixtures.ts';
import { AdmissionSeries } from './admission-series.ts';
import { tally, type Soak } from './soak.ts';
import { verdictAndCodes } from './workspace.ts';

/** Cases that are rejected on an idle machine. Under load, a lab could miss their flaw or blame it on the machine. */
const unsoundCases = (dir: string): Record<string, { host?: Files; case?: Files }> => ({
  'a suite that catches the bug only by timing out': {
    host: {
      'test/items.test.js': suiteFile(`test('waits for capitals', { timeout: 500 }, async (t) => {
  while (!t.signal.aborted && !(await find('PEAR')).length) await new Promise((go) => setTimeout(go, 50));
});`),
    },
  },
  // The test is set aside as flaky, whatever the load: the first clean run is "too slow".
  'a test that catches the bug, but was set aside': {
    host: {
      'test/items.test.js': suiteFile(`import { mkdirSync } from 'node:fs';
test('finds capitals in time', async () => {
  assert.ok(!mkdirSync(${JSON.stringify(join(dir, 'warmed up'))}, { recursive: true }), 'too slow');
  assert.deepEqual(await find('PEAR'), ['pear']);
});`),
    },
  },
  'a stub that the checks accept, unless they run out of time': {
    case: {
      'checks/search.spec.ts': checksFile('test.describe.configure({ timeout: 2000 });'),
      'probes/stub.patch': fixTo(
        "query === 'PEAR' ? slowly('pear') : query === 'Plum' ? 'plum' : query.trim()",
        `function slowly(answer) {
  for (const from = process.cpuUsage(); process.cpuUsage(from).user < 800_000; );
  return answer;
}
`,
      ),
    },
  },
});

/** Admissions while one more process keeps each core busy. */
export async function load(soak: Soak): Promise<void> {
  const series = await AdmissionSeries.of(soak);
  const write = (changes = {}) => writeTinyCase(series.labProcess.workspace.newFolder(), changes).case;

  async function admitAll(name: string, dir: string, count: number, expected: string): Promise<void> {
    const seen: string[] = [];
    while (seen.length < count) {
      const json = await series.admit(dir, { isLoaded: true });
      seen.push(verdictAndCodes(json));
      // A busy machine may leave a case undecided. It may not change the verdict.
      const isFair = [expected, 'incomplete'].includes(json.verdict ?? '');
      soak.report(name, [
        !isFair && `${verdictAndCodes(json)}: ${json.error ?? json.reasons?.[0]?.message ?? ''}`,
      ]);
    }
    if (count) soak.figure(name, tally(seen));
  }

  const count = soak.options.load;
  await admitAll('a sound case', write(), count, 'qualified');
  const unsound = Object.entries(unsoundCases(series.labProcess.workspace.newFolder()));
  for (const [index, [name, changes]] of unsound.entries())
    await admitAll(name, write(changes), Math.ceil((count - index) / unsound.length), 'rejected');
}
