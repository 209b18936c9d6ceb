// Runs the explorer, or a suite that is being watched, on a small app with no workspace around it.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { explore } from '../../src/lab/engine/explore/explore.ts';
import { sendInOrder } from '../../src/lab/engine/explore/replayer.ts';
import { hostOf } from '../../src/lab/source/host/host.ts';
import { scriptsOf } from '../../src/lab/source/traffic/recorded.ts';
import { stepOf } from '../../src/lab/source/traffic/script.ts';
import { Sender } from '../../src/lab/source/traffic/send.ts';
import { tempDir } from './cli.ts';
import { hostFile, writeFiles } from './fixtures.ts';

/** The apps load their frameworks from here, so that no test installs one. */
export const MODULES = join(import.meta.dirname, '../../node_modules');
const SWITCHES = join(import.meta.dirname, '../../dist/runner/switches.cjs');

/** How an app's `src/server.js` ends, given its `http.Server`. */
export const listening = (server: string) =>
  `${server}.listen(process.env.PORT ?? 0, '127.0.0.1', function () { console.log(this.address().port); });`;

const environment = (switches: object) => ({
  PATH: process.env.PATH,
  NODE_PATH: MODULES,
  NODE_OPTIONS: `--require ${JSON.stringify(SWITCHES)}`,
  BUGWALK_SWITCHES: JSON.stringify(switches),
});

const linesOf = (file: string) =>
  readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** The requests that a command's tests make. */
export async function recorded(files: Record<string, string>, args: string[]) {
  const dir = writeFiles(tempDir(), files);
  const log = join(dir, 'log');
  await promisify(execFile)(process.execPath, args, { cwd: dir, env: environment({ log }) });
  return [...new Map(linesOf(log).map((each) => [each.id ?? each, each])).values()];
}

export async function explored(files: Record<string, string>, settings: object = {}, served = []) {
  const dir = writeFiles(tempDir(), files);
  const host = hostOf(treeOf(files), Buffer.from(hostFile(settings)), 'bugwalk.yaml');

  async function started(switches, work) {
    const app = spawn(process.execPath, ['src/server.js'], { cwd: dir, env: environment(switches) });
    let errors = '';
    app.stderr.on('data', (text) => (errors += text));
    const ended = once(app, 'close');
    const [port] = await Promise.race([
      once(app.stdout, 'data'),
      ended.then(() => Promise.reject(new Error(errors))),
    ]);
    const open = async (to) => connect(to, '127.0.0.1');
    const sender = new Sender(open, { app: parseInt(port) }, new AbortController().signal, 60_000);
    let run = 0;
    try {
      return await work((script) => sender.run(script, ++run));
    } finally {
      sender.close();
      app.kill();
      await ended;
    }
  }
  const run = (scripts) => started({}, (send) => sendInOrder(send, scripts));

  const describe = join(dir, 'described');
  await started({ describe }, (send) => send([{ ...stepOf('GET', '/'), tail: '?bugwalk-describe' }]));
  const [{ routes: running }] = linesOf(describe);
  const found = await explore({ started }, host, { recordings: scriptsOf(served), running, seed: '1' });
  const routes = Object.fromEntries(
    found.traffic.declared.map(({ route, why }) => [route, why ?? 'reached']),
  );
  return { ...found, routes, run };
}
