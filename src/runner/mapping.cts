// Notes what a map of tests to code needs: which functions run, and every sign of code that runs or is read unseen.
import { AsyncLocalStorage } from 'node:async_hooks';
import childProcess from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import fs from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { syncBuiltinESMExports } from 'node:module';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { MapNote } from './protocol.cts';
import { beforeEachCall } from './recording.cts';

type Note = (note: MapNote) => void;

/** The flags with which Playwright and Puppeteer drive Chromium, Firefox and WebKit. */
const BROWSER_FLAG = /^--?(remote-debugging-(pipe|port)|juggler-pipe|inspector-pipe)/;
const SCRIPT = /\.[cm]?[jt]sx?$/;

let isReadingStack = false;

/** Whether the app or a test made the current call, and not a package or Node's module loader. */
function isOwnCall(): boolean {
  // Source maps are read as a stack is formatted.
  if (isReadingStack) return false;
  isReadingStack = true;
  const frames = String(new Error().stack).split('\n').slice(1);
  isReadingStack = false;
  const caller = frames.find(
    (frame) =>
      /[\\/]/.test(frame) && !frame.includes(__dirname) && !/\bnode:(?!internal\/modules)/.test(frame),
  );
  return !!caller && !/node_modules|node:internal/.test(caller);
}

function watchReads(note: Note): void {
  function onRead(file: unknown): void {
    const path = file instanceof URL && file.protocol === 'file:' ? fileURLToPath(file) : file;
    if (typeof path === 'string' && SCRIPT.test(path) && !path.includes('node_modules') && isOwnCall())
      note({ read: resolve(path) });
  }
  for (const name of ['readFile', 'readFileSync', 'createReadStream']) beforeEachCall(fs, name, onRead);
  beforeEachCall(fs.promises, 'readFile', onRead);
}

function watchSpawns(note: Note): void {
  const isWatched = (variables: string[]) =>
    variables.some((each) => each.startsWith('BUGWALK_SWITCHES=')) &&
    variables.some((each) => each.startsWith('NODE_OPTIONS=') && each.includes(__dirname));

  // Every asynchronous way to start a process ends in this method.
  beforeEachCall(childProcess.ChildProcess.prototype, 'spawn', (options) => {
    const { file, args, envPairs = [] } = options as { file: string; args: string[]; envPairs?: string[] };
    const isNode = file === process.execPath || file === 'node';
    if (args.some((arg) => BROWSER_FLAG.test(arg))) note({ spawned: 'browser' });
    else if (!isWatched(envPairs) || (!isNode && isOwnCall())) note({ spawned: 'unwatched' });
  });
  for (const name of ['spawnSync', 'execSync', 'execFileSync'])
    beforeEachCall(childProcess, name, () => isOwnCall() && note({ spawned: 'unwatched' }));
}

/** Starts watching this process. Returns the function to call with the number of each function that is entered. */
export function watchForMap(log: Note): (entered: number) => void {
  const noted = new Set<string>();
  const note: Note = (what) => {
    if (noted.size < noted.add(JSON.stringify(what)).size) log(what);
  };
  watchReads(note);
  watchSpawns(note);
  syncBuiltinESMExports();

  const current = new AsyncLocalStorage<{ isRead: boolean; response: ServerResponse }>();
  subscribe('http.server.request.start', (message) => {
    const { request, response } = message as { request: IncomingMessage; response: ServerResponse };
    current.enterWith({ isRead: request.method === 'GET' || request.method === 'HEAD', response });
  });
  const seen = { inRead: new Set<number>(), elsewhere: new Set<number>() };
  return (entered) => {
    const serving = current.getStore();
    const inRead = !!serving?.isRead && !serving.response.writableFinished;
    const known = inRead ? seen.inRead : seen.elsewhere;
    if (known.size < known.add(entered).size) log({ entered, inRead });
  };
}
