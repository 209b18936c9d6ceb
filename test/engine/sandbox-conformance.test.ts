// What every back end must do alike.
import { describe, expect, test, vi } from 'vitest';
import { treeFile, treeOf } from '../../src/lab/core/tree/tree.ts';
import { randomId } from '../../src/lab/core/util/files.ts';
import { sha256 } from '../../src/lab/core/util/hash.ts';
import { httpGet } from '../../src/lab/engine/sandbox/http.ts';
import { TIMED_OUT } from '../../src/lab/engine/sandbox/run.ts';
import { lacking, tempDir } from '../support/cli.ts';
import { KINDS, noEngine, processesWith, sh, withBackend } from '../support/sandbox.ts';

const never = new AbortController().signal;
const noProc = () => lacking('/proc', process.platform === 'linux');

for (const kind of KINDS) {
  describe.skipIf(kind === 'docker' && noEngine())(kind, () => {
    const home = tempDir();
    const inApp = (work) =>
      withBackend(kind, home, async (backend) => {
        const sandbox = await backend.openApp({ family: 'conformance' });
        await work(sandbox, backend).finally(() => sandbox.destroy());
      });

    test('files go in and come out byte for byte', () =>
      inApp(async (sandbox) => {
        const odd = Buffer.from([0, 255, 254, 13, 10, 128]);
        const large = Buffer.alloc(3_000_000, 'abc');
        await sandbox.put(
          new Map([
            ...treeOf({ 'app/é [1].bin': odd, 'app/large': large, 'app/empty': '' }),
            ['app/run', treeFile('#!/bin/sh\necho ran', true)],
          ]),
        );
        expect(await sandbox.get('app/é [1].bin', 100)).toEqual(odd);
        expect(sha256(await sandbox.get('app/large', large.length))).toBe(sha256(large));
        expect(await sandbox.get('app/empty', 100)).toEqual(Buffer.alloc(0));
        expect((await sh(sandbox, './run && ln -s run link', { cwd: 'app' })).text).toBe('ran');
        for (const path of ['app/missing', 'app/link', 'app'])
          expect(await sandbox.get(path, 100)).toBeUndefined();
        expect(await sandbox.get('app/large', large.length - 1)).toBeUndefined();
      }));

    test("a command has its own variables and none of the user's", async () => {
      vi.stubEnv('OPENAI_API_KEY', 'a-secret');
      await inApp(async (sandbox) => {
        const { text, code } = await sh(sandbox, 'env; exit 7', { env: { GIVEN: "it's $HOME" } });
        expect(code).toBe(7);
        expect(text).toContain("GIVEN=it's $HOME");
        expect(text).toContain(`HOME=${sandbox.root}/home`);
        expect(text).not.toContain('a-secret');
      }).finally(() => vi.unstubAllEnvs());
    });

    test('output keeps its bytes, and a flood is cut', () =>
      inApp(async (sandbox) => {
        expect((await sh(sandbox, "printf 'a\\377\\376b'")).output).toEqual(Buffer.from([97, 255, 254, 98]));
        const flood = await sh(sandbox, 'echo first; yes | head -c 40000000');
        expect(flood.code).toBe(0);
        expect(flood.text).toMatch(/^first\n/);
        expect(flood.output.length).toBeLessThan(1_200_000);
      }));

    test.skipIf(noProc())('a command that times out takes its children with it, however they hid', () =>
      inApp(async (sandbox) => {
        const word = `300.${Date.now()}`;
        const running = sandbox.spawn(
          `(setsid sleep ${word} &); (env -i sleep ${word} &); echo up; sleep ${word}`,
        );
        await vi.waitUntil(() => processesWith(`sleep\0${word}`).length === 3, 30_000);
        await running.kill();
        expect(processesWith(word)).toEqual([]);
        expect((await sh(sandbox, `sleep ${word} & sleep ${word}`, { limitMs: 300 })).code).toBe(TIMED_OUT);
        expect(processesWith(word)).toEqual([]);
      }),
    );

    test('the lab and a sandbox beside it reach its ports', () =>
      inApp(async (sandbox, backend) => {
        const ports = await backend.holdPorts({ others: [] }, never);
        await expect(sandbox.connect(ports.app)).rejects.toThrow(/ECONNREFUSED/);
        sandbox.spawn(
          `node -e 'http.createServer((q, r) => r.end(q.url.repeat(100000))).listen(${ports.app}, "127.0.0.1")'`,
        );
        const reply = await vi.waitUntil(() => httpGet(sandbox, ports.app, '/a', 30_000, never), 30_000);
        expect(reply.body.toString()).toBe('/a'.repeat(100_000));

        const checks = await backend.openTool('checks', sandbox);
        const fetched = await sh(
          checks,
          `node -e 'fetch("http://127.0.0.1:${ports.app}").then((r) => console.log(r.status))'`,
        );
        await checks.destroy();
        ports.release();
        expect(fetched.text).toBe('200');
      }));

    test('reset ends processes and returns files, data, home and tmp to the checkpoint', () =>
      inApp(async (sandbox) => {
        await sandbox.put(
          treeOf({
            'app/changed': 'aaaa',
            'app/deleted/file': 'b',
            'app/swapped': 'c',
            'data/seed': 'd',
            'app/restored': 'e',
            'app/kept': 'f',
          }),
        );
        await sandbox.checkpoint();
        const state = `find . "$TMPDIR" -mindepth 1 -exec ls -dl {} + | awk '{ print $1, $NF }' | sort; cat app/changed app/swapped data/*`;
        const before = (await sh(sandbox, state)).text;
        const running = sandbox.spawn('sleep 300');
        // The change keeps the file's size and time.
        const damage = `cp -p app/changed "$TMPDIR/old"; printf zzzz >app/changed; touch -r "$TMPDIR/old" app/changed
          rm -r app/deleted app/swapped; mkdir app/swapped; echo more >>data/seed; touch app/new data/new "$HOME/new"`;
        expect((await sh(sandbox, `set -e; ${damage}`)).code).toBe(0);
        await sh(sandbox, 'printf x >app/restored; printf e >app/restored');
        expect([...(await sandbox.untouched())]).toEqual([['app/kept', sha256('f')]]);
        await sandbox.reset();
        expect(await running.exit).not.toBe(0);
        expect((await sh(sandbox, state)).text).toBe(before);
      }));

    test('reset returns installed packages to the checkpoint too, and says which were touched', () =>
      withBackend(kind, home, async (backend) => {
        const [family, layer] = [randomId(16), randomId(16)];
        const names = ['changed/index.js', '@scope/deleted/lib/a.js', 'grown/index.js', 'kept/index.js'];
        const first = await backend.openApp({ family });
        await first.put(new Map(names.map((name) => [`app/node_modules/${name}`, treeFile(name, true)])));
        await first.keep(layer).finally(() => first.destroy());

        const sandbox = await backend.openApp({ family, layer });
        const inPackages = async (command: string) =>
          (await sh(sandbox, command, { cwd: 'app/node_modules' })).text;
        const state = () => inPackages('find . -type f -perm -u+x | sort | xargs tail; find . | sort');
        try {
          await sandbox.checkpoint();
          const before = await state();
          for (const round of [1, 2]) {
            await inPackages(`echo ${round} >>changed/index.js; rm -r @scope; echo >grown/state
              mkdir .cache kept/__pycache__; echo >.cache/a; echo >kept/__pycache__/a`);
            expect((await sandbox.touchedPackages()).sort()).toEqual(
              ['@scope', '@scope/deleted', 'changed', 'grown'].map((name) => `app/node_modules/${name}`),
            );
            await sandbox.reset();
            expect([await state(), await sandbox.touchedPackages()]).toEqual([before, []]);
          }

          await inPackages('echo more >>changed/index.js; mkdir .cache added; touch ../stray');
          await sandbox.reset({ skipPackages: true });
          expect(await inPackages('ls -A . ..')).not.toMatch(/\.cache|added|stray/);
          expect(await sandbox.touchedPackages()).toEqual(['app/node_modules/changed']);
          await inPackages('rm -r kept');
          await sandbox.reset({ skipPackages: true });
          expect(await state()).toBe(before);
        } finally {
          await sandbox.destroy();
          await backend.dropLayer(layer);
        }
      }));

    test('each sandbox of a layer has its own files, which point at itself', () =>
      withBackend(kind, home, async (backend) => {
        const [family, layer] = [randomId(16), randomId(16)];
        const first = await backend.openApp({ family });
        await first.put(treeOf({ 'app/source': 'clean', 'app/node_modules/dep/index.js': 'dep' }));
        await sh(first, 'pwd >where; ln -s "$PWD/source" link', { cwd: 'app' });
        await expect(
          first.keep(layer, {
            check: () => {
              throw new Error('refused');
            },
          }),
        ).rejects.toThrow('refused');
        expect(await backend.hasLayer(layer)).toBe(false);
        await first.put(treeOf({ 'app/compiled': 'clean' }));
        const check = vi.fn((files) => [...files.keys()].filter((path) => path === 'app/compiled'));
        await first.keep(layer, { omit: ['app/source'], check });
        await first.destroy();
        expect(check.mock.calls[0][0].get('app/node_modules/dep/index.js')).toBe(sha256('dep'));
        expect(await backend.hasLayer(layer)).toBe(true);

        for (const round of ['first', 'after the others wrote']) {
          const both = [await backend.openApp({ family, layer }), await backend.openApp({ family, layer })];
          for (const sandbox of both) {
            const { text } = await sh(
              sandbox,
              'cat where; readlink link; cat node_modules/dep/index.js; echo; ls',
              { cwd: 'app' },
            );
            expect(text.split('\n'), round).toEqual([
              `${sandbox.root}/app`,
              `${sandbox.root}/app/source`,
              'dep',
              'link',
              'node_modules',
              'where',
            ]);
            await sh(sandbox, 'printf bad >node_modules/dep/index.js; touch extra', { cwd: 'app' });
          }
          await Promise.all(both.map((sandbox) => sandbox.destroy()));
        }
        await backend.dropLayer(layer);
        expect(await backend.hasLayer(layer)).toBe(false);
      }));
  });
}
