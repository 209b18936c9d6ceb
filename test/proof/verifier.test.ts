// The exported verifier grades fixes in its own image, with no network.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { SERVICES } from '../../src/contract/services.ts';
import { randomId } from '../../src/lab/core/util/files.ts';
import { tempDir, workspace } from '../support/cli.ts';
import { BUGGY, CLEAN, diff, fixTo, hostFile, RIGHT_FIX, writeTinyCase } from '../support/fixtures.ts';
import { expectQualified } from '../support/hosts.ts';
import { MAIL_CHECKS, mailingApp } from '../support/mailing-app.ts';
import { noEngine } from '../support/sandbox.ts';

const docker = async (...args: string[]) => (await promisify(execFile)('docker', args)).stdout;

async function imageOf(folder: string): Promise<string> {
  const name = `bugwalk-test-task:${randomId()}`;
  await docker('build', '--quiet', '--network=none', '--label=bugwalk=test', '--tag', name, folder);
  onTestFinished(async () => void (await docker('rmi', name)));
  return name;
}

const inContainer = (image: string, script: string, ...flags: string[]) =>
  docker('run', '--rm', '--init', '--network=none', ...flags, image, 'sh', '-ec', script);

/** Admits the tiny case, with changes, and returns the folder of its Harbor task. */
async function exportTask(
  changes?: Parameters<typeof writeTinyCase>[1],
  { withRecord = false } = {},
): Promise<string> {
  const lab = workspace();
  const tiny = writeTinyCase(tempDir(), changes);
  if (withRecord) expect((await lab.run(['strengthen', tiny.case])).code).toBe(0);
  expectQualified(await lab.run(['qualify', tiny.case, '--jobs', '2']));
  const out = join(tempDir(), 'tasks');
  const { json, stdout } = await lab.run(['export', tiny.case, '--format', 'harbor', '--out', out]);
  expect(json.tasks, stdout).toHaveLength(1);
  return json.tasks[0].dir;
}

const FOR_ONE_WORD = fixTo("query === 'APPLE' ? 'apple' : query.trim()");

/** Grades a right and a wrong fix as Harbor does, each in a new container that first runs `before`. */
async function expectToGrade(task: string, before = '', wrongFix = FOR_ONE_WORD) {
  const verifier = await imageOf(join(task, 'tests'));
  const script = `${before}
mkdir -p /logs/artifacts && printf %s "$PATCH" >/logs/artifacts/model.patch
grade=$(sh /tests/test.sh)
printf '{"grade": %s, "reward": %s}' "$grade" "$(cat /logs/verifier/reward.txt)"`;
  const grade = async (patch: string) =>
    JSON.parse(await inContainer(verifier, script, `--env=PATCH=${patch}`));
  expect(await Promise.all([RIGHT_FIX, wrongFix].map(grade))).toMatchObject([
    { reward: 1, grade: { outcome: 'resolved' } },
    { reward: 0, grade: { outcome: 'unresolved', reasons: [{ code: 'checks_fail' }] } },
  ]);
}

test.skipIf(noEngine())('the verifier rewards the right fix, and not a fix for one word', async () => {
  await expectToGrade(await exportTask());
});

test.skipIf(noEngine())(
  'the verifier replays a record, which alone refuses a wrong fix',
  { tags: 'long' },
  async () => {
    const findsOnlyTheStart = diff(BUGGY, CLEAN.replace('includes', 'startsWith'));
    await expectToGrade(await exportTask({}, { withRecord: true }), '', findsOnlyTheStart);
  },
);

test.skipIf(noEngine())(
  'a task gives the agent and the verifier every service',
  { tags: 'long' },
  async () => {
    const dir = await exportTask({
      host: { ...mailingApp(), 'bugwalk.yaml': hostFile({ services: SERVICES, databases: ['shop'] }) },
      case: { 'checks/search.spec.ts': MAIL_CHECKS },
    });

    const told = /```sh\n(start-services\n[^`]+)```/.exec(
      readFileSync(join(dir, 'instruction.md'), 'utf8'),
    )?.[1];
    const tries = `${told}
psql -Atc 'SELECT current_database()' shop
mariadb --user=anyone --skip-column-names --execute 'SELECT database()' shop
redis-cli -u "$REDIS_URL" ping
node -e 'fetch(process.env.MAILBOX_URL + "/messages").then((reply) => reply.text()).then(console.log)'`;
    const environment = await imageOf(join(dir, 'environment'));
    for (const user of ['agent', 'root']) {
      expect(await inContainer(environment, tries, `--user=${user}`)).toBe(
        'The services are ready.\nshop\nshop\nPONG\n[]\n',
      );
    }

    // An agent that was root in this container has left a server on a standard port.
    await expectToGrade(dir, 'redis-server --daemonize yes >/dev/null');
  },
);
