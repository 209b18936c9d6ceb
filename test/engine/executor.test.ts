// The seam: all that a copy needs, and all that it shows, must survive JSON and the schemas.
import { expect, test } from 'vitest';
import type { z } from 'zod';
import { openLab } from '../../src/lab/api/lab.ts';
import { ContainerLost, MachineFailure } from '../../src/lab/core/os/failure.ts';
import { runsIn } from '../../src/lab/core/store/qualifications.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { InputError, MachineError } from '../../src/lab/core/util/errors.ts';
import { readTraffic } from '../../src/lab/engine/checks/recordings.ts';
import type { ExecutorContext } from '../../src/lab/engine/copy/bench.ts';
import { canAppCause, errorFromFault, faultFromError } from '../../src/lab/engine/executor/faults.ts';
import { InProcessExecutor } from '../../src/lab/engine/executor/in-process.ts';
import {
  ChecksRequest,
  ChecksResult,
  CopyRequest,
  CopyResult,
  ExecutorFault,
  type CopyExecutor,
} from '../../src/lab/engine/executor/protocol.ts';
import { admitCase, admitUnattended } from '../../src/lab/proof/qualify/admit.ts';
import { caseOf } from '../../src/lab/source/case/case.ts';
import { hostOf } from '../../src/lab/source/host/host.ts';
import { tempDir } from '../support/cli.ts';
import { caseFiles, hostFile, hostFiles, SERVER } from '../support/fixtures.ts';

const overWire = <Schema extends z.ZodType>(schema: Schema, value: unknown): z.infer<Schema> =>
  schema.parse(JSON.parse(JSON.stringify(value)));

/** An executor that shares no object with its caller. `answer` may give a result in place of running the copy. */
const jsonExecutor =
  (answer?: (request: CopyRequest) => CopyResult | undefined) =>
  (context: ExecutorContext): CopyExecutor => {
    const worker = new InProcessExecutor(context);
    return {
      capacity: worker.capacity,
      listChecks: async (request, signal) =>
        overWire(ChecksResult, await worker.listChecks(overWire(ChecksRequest, request), signal)),
      run: async (request, hooks) =>
        overWire(CopyResult, answer?.(request) ?? (await worker.run(overWire(CopyRequest, request), hooks))),
      close: () => worker.close(),
    };
  };

const app = hostFiles({ 'src/server.js': `${SERVER}\nconsole.log('the app has loaded');` });
const host = hostOf(treeOf(app), Buffer.from(hostFile()), 'bugwalk.yaml');
const quickRequest = (openExecutor: ReturnType<typeof jsonExecutor>) => {
  const dir = tempDir();
  const kase = caseOf(treeOf(caseFiles()), dir);
  return { dir, host, kase, profile: 'quick' as const, sandbox: { trusted: true }, openExecutor };
};

const baseline = {
  passed: [],
  setAside: [],
  faults: [],
  servers: ['lab' as const],
  ports: [],
  browser: false,
};

test('a case qualifies through JSON, and the results hold traffic, logs, timings and the environment', async () => {
  const lab = await openLab(tempDir());
  const requested: string[] = [];
  const executor = jsonExecutor(({ id }) => void requested.push(id));
  const { result, ran, checks } = await admitCase(lab, quickRequest(executor), {});
  expect(result).toMatchObject({ verdict: 'qualified', reasons: [] });
  expect(requested.sort()).toEqual(['buggy', 'clean', 'fixed']);

  const { recordings, timings, environment } = ran!.find(({ spec }) => spec.id === 'buggy')!;
  const [exchange] = await readTraffic(lab, recordings[0], checks![0]!.id);
  expect(exchange).toMatchObject({ url: expect.stringContaining('/items'), reply: { status: 200 } });
  expect(String(await lab.blobs.get(recordings[0]!.log!))).toContain('the app has loaded');
  expect(Math.min(timings.start, timings.suite)).toBeGreaterThan(0);
  expect(environment.sandbox).toBe('local');
  await lab.close();
});

test('a lost container is an incomplete verdict, which ends an unattended job and is not retried', async () => {
  const lab = await openLab(tempDir());
  const fault = { kind: 'container_lost', message: 'It is gone.', fromWithin: false } as const;
  const request = { ...quickRequest(jsonExecutor(({ id }) => ({ id, fault }))), baseline };
  await expect(admitUnattended(lab, request, new AbortController())).rejects.toThrow(MachineFailure);
  expect(await runsIn(lab, request.dir)).toMatchObject([{ status: 'finished', verdict: 'incomplete' }]);
  await lab.close();
});

test('an unattended admission that times out runs once more, and only once', async () => {
  const lab = await openLab(tempDir());
  const observations = {
    failure: { code: 'timeout' as const, message: 'It hangs.' },
    rounds: [],
    recordings: [],
    timings: { start: 0, suite: 0 },
    environment: { sandbox: 'local' as const, platform: 'any', tools: {} },
  };
  const request = { ...quickRequest(jsonExecutor(({ id }) => ({ id, observations }))), baseline };
  const { result } = await admitUnattended(lab, request, new AbortController());
  expect(result.reasons).toMatchObject([{ code: 'timeout' }]);
  expect(await runsIn(lab, request.dir)).toHaveLength(2);
  await lab.close();
});

test('a result for another copy is refused', async () => {
  const lab = await openLab(tempDir());
  const executor = jsonExecutor(() => ({ id: 'another', fault: { kind: 'machine_error', message: 'No.' } }));
  await expect(admitCase(lab, { ...quickRequest(executor), baseline }, {})).rejects.toThrow(
    /result of another/,
  );
  await lab.close();
});

test.each([
  [new ContainerLost('from within', () => Promise.resolve(true)), true],
  [new ContainerLost('from outside', () => Promise.resolve(false)), false],
  [new MachineFailure('a full disk'), false],
  [new MachineError('a refused write'), true],
  [new InputError('a bad file'), false],
])('%s crosses the seam as itself, and an app can cause it: %s', async (error, isApps) => {
  const fault = overWire(ExecutorFault, await faultFromError(error));
  const thrown = errorFromFault(fault);
  expect([thrown.constructor, thrown.message]).toEqual([error.constructor, error.message]);
  expect(await faultFromError(thrown)).toEqual(fault);
  expect(canAppCause(fault)).toBe(isApps);
});

test("a defect of the lab's is no fault of the machine", async () => {
  expect(await faultFromError(new TypeError('oops'))).toBeUndefined();
});
