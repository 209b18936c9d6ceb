// Victims are chosen from made-up tables here. Real signals go only into a PID namespace of the test's own.
import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openLab } from '../../src/lab/api/lab.ts';
import { isContained } from '../../src/lab/core/os/containment.ts';
import { inFolder, tryLease } from '../../src/lab/core/os/lease.ts';
import { psRows, type ProcessRow } from '../../src/lab/core/os/process-table.ts';
import { markedVictims } from '../../src/lab/core/os/victims.ts';
import { readJob } from '../../src/lab/core/store/journal.ts';
import { orphansAmong, thisProcess } from '../../src/lab/core/store/owners.ts';
import { lacking, tempDir } from '../support/cli.ts';

const MARKED = ['PATH=/bin', 'BUGWALK_PROCESS=abc.1.'];
const row = (
  pid: number,
  parent: number,
  session: number,
  variables: string[] = [],
  startedAt = 10,
): ProcessRow => ({
  ...{ pid, parent, session, startedAt, started: String(startedAt) },
  environment: () => variables,
});
/** Init, a terminal's shell, and the lab in it. */
const MACHINE = [row(1, 0, 1), row(10, 1, 10), row(11, 10, 10)];
const victims = (rows: ProcessRow[], known: [number, number][] = [], machine = MACHINE) =>
  markedVictims([...machine, ...rows], 'abc', new Map(known), 11).pids.sort();

describe('the choice of victims', () => {
  test('takes the marked, their descendants and the sessions that those lead', () => {
    const rows = [row(20, 11, 20, MARKED), row(21, 1, 20), row(22, 21, 22), row(23, 1, 22), row(30, 1, 30)];
    expect(victims(rows)).toEqual([20, 21, 22, 23]);
  });

  test("leaves the rest of a stranger's session in which a marked process runs", () => {
    expect(victims([row(30, 1, 30), row(31, 30, 30, MARKED), row(32, 30, 30)])).toEqual([31]);
  });

  test('never takes the lab, what started it, or its session', () => {
    const marked = [row(1, 0, 1, MARKED), row(10, 1, 10, MARKED), row(11, 10, 10, MARKED)];
    expect(victims([row(12, 10, 10), row(13, 10, 10, MARKED)], [[10, 99]], marked)).toEqual([13]);
  });

  test('takes the session of a leader that has ended, unless its id has been given out again', () => {
    expect(victims([row(21, 1, 20, [], 40), row(22, 1, 20, [], 60)], [[20, 50]])).toEqual([21, 22]);
    expect(victims([row(21, 1, 20, MARKED, 60), row(22, 1, 20, [], 60)], [[20, 50]])).toEqual([21, 22]);
    expect(victims([row(21, 1, 20, [], 60)], [[20, 50]])).toEqual([]);
    expect(victims([row(20, 1, 20, [], 60), row(21, 20, 20, [], 61)], [[20, 50]])).toEqual([]);
  });

  test('reads no environment of a process that is older than the mark', () => {
    const older = { ...row(30, 1, 30, [], 19), environment: () => expect.unreachable() };
    const rows = [...MACHINE, older, row(20, 1, 20, MARKED, 20), row(21, 1, 21, MARKED, 25)];
    expect(markedVictims(rows, 'abc', new Map(), 11, 20).pids).toEqual([20, 21]);
  });

  test('a mark that is quoted in a variable or an argument is no mark', () => {
    expect(victims([row(30, 1, 30, ['LAST=BUGWALK_PROCESS=abc.1.', 'BUGWALK_PROCESS=xabc'])])).toEqual([]);
    const head = (pid: number) => `  ${pid}  1  ${pid} S  Sat Jan  2 12:00:00 2027`;
    const plain = [`${head(30)} grep BUGWALK_PROCESS=abc.1. log`, `${head(40)} node app.js`];
    const full = [`${plain[0]} HOME=/Users/a`, `${plain[1]} BUGWALK_PROCESS=abc.1. HOME=/x`];
    const rows = psRows(plain, full);
    expect(victims(rows)).toEqual([40]);
    expect(rows[0].startedAt).toBe(Date.UTC(2027, 0, 2, 12));
  });
});

describe('killing by user or by name', () => {
  const mounts = (source: string) => `90 80 0:5 / /proc rw - proc proc rw\n80 70 ${source} / rw - fs x rw\n`;
  const [image, other] = [mounts('0:41 /'), mounts('0:42 /')];

  test.each([
    ['a container', true, true, image, true],
    ['an image that was booted as a virtual machine', false, true, image, true],
    ["someone's machine", false, false, image, false],
    ["a container with the machine's pids", false, true, mounts('8:1 /'), false],
    ['a pod that shares its pids', true, true, other, false],
    ['another folder of the same disk', true, true, mounts('0:41 /vfs/2'), false],
    ['an init that cannot be seen', true, true, '', false],
  ])('in %s', (_, hasNestedPids, isInImage, initMounts, isAllowed) =>
    expect(isContained({ hasNestedPids, isInImage, ownMounts: image, initMounts })).toBe(isAllowed),
  );
});

const NEW_PIDS = ['--pid', '--fork', '--kill-child', '--mount-proc'];
const noNamespaces = lacking('PID namespaces', spawnSync('unshare', [...NEW_PIDS, 'true']).status === 0);

describe.skipIf(noNamespaces)('real kills', () => {
  async function inNamespace(scenario: string) {
    const payload = join(import.meta.dirname, '../support/in-pid-namespace.ts');
    const node = [process.execPath, '--import', 'tsx', payload, readlinkSync('/proc/self/ns/pid'), scenario];
    return JSON.parse((await promisify(execFile)('unshare', [...NEW_PIDS, ...node])).stdout);
  }

  test("a command's strays end, and a stranger's session lives on", async () =>
    expect(await inNamespace('strays')).toEqual(['904']));

  test("a stranger that got an ended command's pid lives on", async () =>
    expect(await inNamespace('reusedSession')).toEqual({ isReused: true, left: ['901'] }));

  test("a sweep ends one user's processes, and never root's", async () =>
    expect(await inNamespace('user')).toEqual({
      root: expect.stringContaining('not one to end'),
      left: ['902', '903'],
    }));

  test("the agent does not start among its user's other processes", async () =>
    expect(await inNamespace('agent')).toEqual({
      code: 1,
      said: expect.stringContaining("must be its user's only process"),
      left: ['901'],
    }));
});

const DIST = join(import.meta.dirname, '../../dist/lab');

/** Runs a module that prints one line and then waits. */
async function holding(launcher: string[], source: string) {
  const [program, ...args] = [...launcher, process.execPath, '--input-type=module', '-e'];
  const child = spawn(program, [
    ...args,
    `${source}; process.stdin.resume().on('end', () => process.exit())`,
  ]);
  onTestFinished(() => void child.kill('SIGKILL'));
  const closed = once(child, 'close');
  child.stderr.pipe(process.stderr);
  const [line] = await once(child.stdout, 'data');
  return { said: String(line).trim(), kill: () => (child.kill('SIGKILL'), closed) };
}

describe('an owner', () => {
  test('is dead once its pid is free or names another process', async () => {
    const home = tempDir();
    const self = await thisProcess(home);
    const [time, ...rest] = self.started.split('|');
    const gone = { ...self, pid: spawnSync('true').pid };
    const reused = { ...self, started: ['1', ...rest].join('|') };
    const asReleased = { ...self, started: time };
    expect(await orphansAmong(home, [self, gone, reused, asReleased])).toEqual([gone, reused]);
  });

  test.skipIf(process.platform === 'win32')(
    'is not taken for dead by a lab that has run out of files',
    async () => {
      const home = tempDir();
      const { said } = await holding(
        ['/bin/sh', '-c', 'ulimit -n 64 && exec "$@"', 'sh'],
        `import { openSync } from 'node:fs';
      import { orphansAmong } from '${DIST}/core/store/owners.js';
      const { stdout, stdin } = process;
      try { for (;;) openSync('/dev/null'); } catch {}
      stdout.write(JSON.stringify(await orphansAmong('${home}', [${JSON.stringify(await thisProcess(home))}])))`,
      );
      expect(said).toBe('[]');
    },
  );

  test.skipIf(noNamespaces)(
    'in another container keeps its job, drafts and leases until it dies',
    async () => {
      const home = tempDir();
      const other = await holding(
        ['unshare', '--net', ...NEW_PIDS],
        `import { writeFileSync } from 'node:fs';
      import { draftName } from '${DIST}/core/util/drafts.js';
      import { inFolder, tryLease } from '${DIST}/core/os/lease.js';
      import { createJob } from '${DIST}/core/store/journal.js';
      import { openStore } from '${DIST}/core/store/store.js';
      const [store, draft] = [await openStore('${home}'), '${home}/' + draftName('file').replace('-1-', '-4194000-')];
      writeFileSync(draft, '');
      await tryLease(inFolder('${home}', 'core 0'));
      console.log(JSON.stringify({ draft, job: await createJob(store, 'qualify', 'a case') }))`,
      );
      const { job, draft } = JSON.parse(other.said);
      async function look() {
        const lab = await openLab(home);
        const release = await tryLease(inFolder(home, 'core 0'));
        release?.();
        const { status } = await readJob(lab, job).finally(() => lab.close());
        return { status, isLeased: !release };
      }
      expect(await look()).toEqual({ status: 'running', isLeased: true });
      expect(existsSync(draft)).toBe(true);

      await other.kill();
      await expect.poll(look, { timeout: 30_000 }).toEqual({ status: 'interrupted', isLeased: false });
      expect(readdirSync(home).filter((name) => name.startsWith('.lease'))).toEqual([]);
    },
  );
});
