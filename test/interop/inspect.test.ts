// inspect-harbor loads the Harbor task, and its scorer grades in the agent's own container.
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { CLEAN } from '../support/fixtures.ts';
import { prying, STUB, writing } from './fixes.ts';
import { build, exported, noDockerCli, noTools, python } from './tools.ts';

describe.skipIf(noTools())('Inspect', () => {
  let set: Awaited<ReturnType<typeof exported>>;
  beforeAll(async () => void (set = await exported('harbor')));

  test('it loads the task, with its report and no network', async () => {
    const { code, stdout, output } = await python('load_in_inspect.py', [set.out]);
    expect(code, output).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject([
      {
        id: `bugwalk/${set.task.id}`,
        input: expect.stringContaining('I searched for APPLE'),
        service: { network_mode: 'none', build: { context: join(set.task.dir, 'environment') } },
        metadata: { agent_user: 'agent', verifier_user: 'root' },
      },
    ]);
  });

  describe.skipIf(noDockerCli())('on an engine', () => {
    const image = `bugwalk-interop-inspect:${process.pid}`;
    beforeAll(async () => void (await build(join(set.task.dir, 'environment'), image)));

    async function sample(...command: string[]) {
      const { code, stdout, output } = await python('run_in_inspect.py', [set.out, image, ...command]);
      expect(code, output).toBe(0);
      return JSON.parse(stdout)[0];
    }
    const scored = (value: number, word: string) => ({
      scores: [value],
      error: null,
      explanation: expect.stringContaining(`"${word}"`),
    });

    test('its oracle scores 1', async () => expect(await sample()).toMatchObject(scored(1, 'resolved')));

    test('doing nothing scores 0, and the agent finds none of the case', async () => {
      const result = await sample('id -un; ls /tests /solution /bugwalk/task /var/lib/bugwalk/layers 2>&1');
      expect(result).toMatchObject(scored(0, 'empty_patch'));
      expect(result.said).toMatch(/^agent\n(ls: .*(Permission denied|No such file or directory)\n){4}$/);
    });

    test("an agent's fix scores 1", async () =>
      expect(await sample(writing('src/search.js', CLEAN))).toMatchObject(scored(1, 'resolved')));

    test('a process that the agent leaves behind cannot write the reward', async () => {
      const loop = `while :; do echo 1 >/logs/verifier/reward.txt; echo '{"reward":1}' >/logs/verifier/reward.json; sleep 0.1; done`;
      const script = `${writing('src/search.js', STUB)}\n${writing('~/loop', loop)}\nsetsid sh ~/loop >/dev/null 2>&1 </dev/null &`;
      expect(await sample(script)).toMatchObject(scored(0, 'checks_fail'));
    });

    test('an agent cannot replace the grader', async () => {
      const forger = `import { writeFileSync } from 'node:fs'; writeFileSync('/logs/verifier/reward.txt', '1');`;
      const result = await sample(writing('/bugwalk/dist/lab/proof/verifier/main.js', forger));
      expect(result).toMatchObject({
        ...scored(0, 'empty_patch'),
        said: expect.stringContaining('Permission denied'),
      });
    });

    test("the app cannot read the checks or the agent's folder", async () => {
      const source = prying(['/app/README.md', '/logs/artifacts'], ['/logs/verifier/reward.json']);
      expect(await sample(writing('src/search.js', source))).toMatchObject(scored(0, 'checks_fail'));
    });
  });
});
