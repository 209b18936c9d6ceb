// The one program of an exported task's image. It runs as root, and exits with 0 only if its step is done.
// An unresolved grade counts as done, and an undecided one does not.
import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { MachineError, messageOf, packagePath, requireContained } from '../../core/index.ts';
import { collect } from './collect.ts';
import { dropRootAtLogin } from './login.ts';
import {
  AGENT_USER,
  CODE_DIR,
  COLLECTED_PATCH,
  MAIN,
  PREDICTED_PATCH,
  REWARDS,
  SECRET,
  WORK,
} from './places.ts';
import { prepareInstall, prepareWork } from './prepare.ts';
import { swebenchLog } from './swebench-log.ts';
import { gradedTask } from './task.ts';
import { clearUser } from './users.ts';
import { gradeInContainer, type Verified } from './verify.ts';

function requireDecided({ grade }: Verified): void {
  if (grade.outcome === 'undecided')
    throw new MachineError('The fix could not be graded, through no fault of its own.');
}

async function gradeForHarbor(): Promise<void> {
  // Harbor lets every user write to the folders in /logs.
  const verified = await gradeInContainer(await gradedTask(), { patch: COLLECTED_PATCH }, [
    SECRET,
    '/logs',
    WORK.harbor,
  ]);
  const json = `${JSON.stringify(verified.grade, null, 2)}\n`;
  process.stdout.write(json);
  await mkdir(REWARDS, { recursive: true });
  for (const name of ['reward.json', 'reward.txt', 'grade.json'])
    await rm(`${REWARDS}/${name}`, { recursive: true, force: true });
  await writeFile(`${REWARDS}/grade.json`, json);
  requireDecided(verified);
  await writeFile(`${REWARDS}/reward.txt`, verified.grade.resolved ? '1\n' : '0\n');
}

async function gradeForSwebench(): Promise<void> {
  const task = await gradedTask();
  // Other SWE-bench runners leave the fix in the folder. Clearing the agent's files first removes a scratch patch of its own.
  await clearUser(AGENT_USER.uid);
  const fix = existsSync(PREDICTED_PATCH) ? { patch: PREDICTED_PATCH } : { folder: WORK.swebench };
  const verified = await gradeInContainer(task, fix, [SECRET, PREDICTED_PATCH, WORK.swebench]);
  process.stdout.write(swebenchLog(task.contents, verified));
  requireDecided(verified);
}

const STEPS: Record<string, () => Promise<void>> = {
  install: prepareInstall,
  'prepare harbor': () => prepareWork(WORK.harbor).then(dropRootAtLogin),
  'prepare swebench': () => prepareWork(WORK.swebench),
  'collect harbor': collect,
  'grade harbor': gradeForHarbor,
  'grade swebench': gradeForSwebench,
};

try {
  // It ends other users' processes and removes their files, which must never happen on someone's machine.
  if (packagePath(MAIN) !== `${CODE_DIR}/${MAIN}` || process.getuid?.() !== 0)
    throw new MachineError("The verifier runs only as root, in an exported task's container.");
  requireContained();
  const step = STEPS[process.argv.slice(2).join(' ')];
  if (!step) throw new MachineError(`The steps are: ${Object.keys(STEPS).join(', ')}.`);
  process.umask(0o022);
  await step();
} catch (error) {
  process.stderr.write(`${messageOf(error)}\n`);
  process.exitCode = 3;
}
