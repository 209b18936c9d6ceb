import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { allEnded } from '../../src/lab/core/util/teardown.ts';
import { BUGGY, CLEAN, diff, search, writeFiles, writeTinyCase } from '../../test/support/fixtures.ts';
import { TINY_PROBES } from '../../test/support/scripts.ts';
import { gist, told, type Ground, type Started } from './ground.ts';
import { faultsAfter } from './invariants.ts';
import { MISHAPS, type Mishap } from './mishaps.ts';
import { SOAK_HOST, type Soak } from './soak.ts';

/** Each would end well, but for `app` and what is done to the machine. */
const COMMANDS: Record<string, (soak: Soak, dir: string, app: string) => string[] | Promise<string[]>> = {
  qualify(_, dir, app) {
    const buggy = app + BUGGY;
    const probe = (kind: keyof typeof TINY_PROBES) => diff(buggy, search(TINY_PROBES[kind]));
    const files = {
      'bug.patch': diff(CLEAN, buggy),
      'probes/partial.patch': probe('partial'),
      'probes/stub.patch': probe('stub'),
      'probes/alternative.patch': probe('alternative'),
    };
    return ['qualify', writeTinyCase(dir, { host: SOAK_HOST, case: files }).case];
  },
  async grade(soak, dir, app) {
    writeFiles(dir, { 'fix.patch': diff(BUGGY, app + CLEAN) });
    return ['grade', (await soak.admitted()).export, join(dir, 'fix.patch')];
  },
};

/** Each mishap must give its named reason, and leave the workspace sound. */
export async function faults(soak: Soak): Promise<void> {
  for (const [name, mishap] of Object.entries(MISHAPS)) {
    if (!soak.options.faults.includes(name) || (mishap.inDocker && soak.lacksEngine(name))) continue;
    await soak.admitted();
    await allEnded(Object.keys(COMMANDS).map((command) => suffer(soak, name, mishap, command)));
  }
}

async function suffer(soak: Soak, name: string, mishap: Mishap, command: string): Promise<void> {
  const ground = soak.ground();
  const scene = mishap.prepare ? await mishap.prepare(ground, soak) : {};
  if (!scene) return;
  const args = (await COMMANDS[command]?.(soak, ground.folder(), mishap.app ?? '')) ?? [];
  const job = ground.start([...args, '--sandbox', mishap.inDocker ? 'docker' : 'local'], { env: scene.env });
  if (scene.strike && (await hasRunCheck(ground, job))) await scene.strike(job);
  const ended = await job.done;

  const [code, words] = mishap.reason;
  const [reason] = ended.json.reasons ?? [];
  const isNamed = !!ended.code && reason?.code === code && words.test(reason.message);
  soak.figure(`${name}, ${command}`, gist(ended.json));
  soak.report(`${name}, ${command}`, [
    !isNamed && `it should give ${code}, and gave ${told(ended)}`,
    await scene.mend?.(),
    ...(await faultsAfter(ground, soak.engine)),
  ]);
}

/** No, if the job ends first. */
async function hasRunCheck(ground: Ground, { child }: Started): Promise<boolean> {
  return ground.inStore(async ({ db }) => {
    while (child.exitCode === null && !child.signalCode) {
      if ((await db.query(`SELECT 1 FROM events WHERE type = 'check_ran' LIMIT 1`)).length) return true;
      await sleep(100);
    }
    return false;
  });
}
