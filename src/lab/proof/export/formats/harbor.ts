import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { treeFile, treeOf, under, VERSION, type Tree } from '../../../core/index.ts';
import { GRADER, reportOf } from '../../bundle/index.ts';
import { AGENT_USER, COLLECTED_PATCH, REWARDS, SECRET, WORK } from '../../verifier/index.ts';
import type { Task } from '../tasks.ts';
import { commonSteps, joinLines, taskBuildContext, VERIFIER, workSteps } from './image.ts';
import { goldPatch, workingGuide } from './statement.ts';

const AGENT_SECONDS = 1800;
const HOUR = 3600;

const TEST = `#!/bin/sh
# It grades ${COLLECTED_PATCH} on a fresh copy. A fault of the machine's leaves no reward.
rm -rf ${REWARDS}/reward.txt ${REWARDS}/reward.json
exec ${VERIFIER} grade harbor
`;

const SOLVE = `#!/bin/sh
exec git -C ${WORK.harbor} apply --whitespace=nowarn /solution/fix.patch
`;

/** The files of one task's folder. */
export async function harborTask(task: Task, code: Buffer): Promise<Tree> {
  const { file } = task.host;
  const context = await taskBuildContext(task, code);
  const common = commonSteps(file);
  return new Map([
    ...under('environment', context),
    ...under('tests', context),
    ...treeOf({
      'task.toml': `${stringify(taskConfig(task)).trim()}\n`,
      'instruction.md': [
        `A user has reported a bug in the app in \`${WORK.harbor}\`. Find the cause and fix it.`,
        '# The report',
        reportOf(task.contents).trim(),
        workingGuide(file, WORK.harbor),
      ].join('\n\n'),
      // Inspect grades in this image, so it has the verifier too, though none of the case.
      'environment/Dockerfile': joinLines([...common, ...workSteps('harbor')]),
      'tests/Dockerfile': joinLines([...common, `COPY test.sh ${GRADER} ${SECRET}/`]),
      [`tests/${GRADER}`]: await readFile(join(task.dir, GRADER)),
      'solution/fix.patch': await goldPatch(task),
    }),
    ['tests/test.sh', treeFile(TEST, true)],
    ['solution/solve.sh', treeFile(SOLVE, true)],
  ]);
}

function taskConfig({ id, host: { file } }: Task) {
  const { limits = {} } = file;
  const environment = {
    network_mode: 'no-network',
    // The agent's image installs twice.
    build_timeout_sec: HOUR / 2 + (file.install ? 2 * (limits.install_seconds ?? HOUR / 2) : 0),
    cpus: 2,
    // The app shares its container with the checks and their browser.
    memory_mb: limits.memory_mb ? limits.memory_mb + 2048 : 4096,
  };
  // Longer than the lab's own limits, so that a fix which hangs is graded unresolved before Harbor times out.
  const builds = file.build ? 3 * (limits.build_seconds ?? HOUR / 2) : 0;
  const suites = 2 * file.suite.length * (limits.suite_seconds ?? HOUR / 2);

  return {
    schema_version: '1.4',
    artifacts: [COLLECTED_PATCH],
    task: { name: `bugwalk/${id}`, description: `Fix a bug that a user reported in ${file.name}.` },
    // With a `base_commit_hash`, Inspect would run git as root in the agent's repository, hooks and all.
    metadata: { category: 'debugging', bugwalk_version: VERSION },
    // With its own network policy, the hosts that a run allows for installing an agent are closed before the agent starts.
    agent: { timeout_sec: AGENT_SECONDS, user: AGENT_USER.name, network_mode: 'no-network' },
    environment: { ...environment, workdir: WORK.harbor },
    verifier: {
      environment_mode: 'separate',
      timeout_sec: HOUR + builds + suites,
      user: 'root',
      environment,
      collect: [{ command: `${VERIFIER} collect harbor`, user: 'root', timeout_sec: 300 }],
    },
  };
}
