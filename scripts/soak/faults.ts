import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { allEnded } from '../../src/lab/core/util/teardown.ts';
import { BUGGY, CLEAN, diff, search, writeFiles, writeTinyCase } from '../../test/support/fixtures.ts';
import { TINY_PROBES } from '../../test/support/scripts.ts';
import { FAULTS, type Fault } from './fault-kinds.ts';
import { checkInvariants } from './invariants.ts';
import { SOAK_HOST, type Soak } from './soak.ts';
import { describeResult, verdictAndCodes, type RunningCommand, type SoakWorkspace } from './workspace.ts';

/** The arguments of commands that succeed unless a fault is injected. `appCode` is put before the app's own code. */
const COMMANDS: Record<string, (soak: Soak, dir: string, appCode: string) => string[] | Promise<string[]>> = {
  qualify(_, dir, appCode) {
    const buggy = appCode + BUGGY;
    const probe = (kind: keyof typeof TINY_PROBES) => diff(buggy, search(TINY_PROBES[kind]));
    const files = {
      'bug.patch': diff(CLEAN, buggy),
      'probes/partial.patch': probe('partial'),
      'probes/stub.patch': probe('stub'),
      'probes/alternative.patch': probe('alternative'),
    };
    return ['qualify', writeTinyCase(dir, { host: SOAK_HOST, case: files }).case];
  },
  async grade(soak, dir, appCode) {
    writeFiles(dir, { 'fix.patch': diff(BUGGY, appCode + CLEAN) });
    return ['grade', (await soak.admitted()).export, join(dir, 'fix.patch')];
  },
};

/** Each fault must give its named reason, and leave the workspace sound. */
export async function faults(soak: Soak): Promise<void> {
  for (const [name, fault] of Object.entries(FAULTS)) {
    if (!soak.options.faults.includes(name) || (fault.inDocker && soak.lacksEngine(name))) continue;
    await soak.admitted();
    await allEnded(Object.keys(COMMANDS).map((command) => runWithFault(soak, name, fault, command)));
  }
}

async function runWithFault(soak: Soak, name: string, fault: Fault, command: string): Promise<void> {
  const workspace = soak.newWorkspace();
  const setup = fault.prepare ? await fault.prepare(workspace, soak) : {};
  if (!setup) return;
  const args = (await COMMANDS[command]?.(soak, workspace.newFolder(), fault.appCode ?? '')) ?? [];
  const job = workspace.start([...args, '--sandbox', fault.inDocker ? 'docker' : 'local'], {
    env: setup.env,
  });
  if (setup.inject && (await waitForFirstCheck(workspace, job))) await setup.inject(job);
  const ended = await job.done;

  const [code, message] = fault.reason;
  const [reason] = ended.json.reasons ?? [];
  const isNamed = !!ended.code && reason?.code === code && message.test(reason.message);
  soak.figure(`${name}, ${command}`, verdictAndCodes(ended.json));
  soak.report(`${name}, ${command}`, [
    !isNamed && `it should give ${code}, and gave ${describeResult(ended)}`,
    await setup.restore?.(),
    ...(await checkInvariants(workspace, soak.engine)),
  ]);
}

/** Waits until the job has run a check. Returns false if the job ends first. */
async function waitForFirstCheck(workspace: SoakWorkspace, { child }: RunningCommand): Promise<boolean> {
  return workspace.inStore(async ({ db }) => {
    while (child.exitCode === null && !child.signalCode) {
      if ((await db.query(`SELECT 1 FROM events WHERE type = 'check_ran' LIMIT 1`)).length) return true;
      await sleep(100);
    }
    return false;
  });
}
