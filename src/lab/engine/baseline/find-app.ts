// Starts the clean app once, to see where it answers and how to tell that it is ready.
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import type { HostFile } from '../../../contract/host.ts';
import { CopyFailure, type Bench } from '../copy/bench.ts';
import { withCopy, type Copy } from '../copy/copy.ts';
import { isUp } from '../copy/ready.ts';
import { httpGet, isSuccess, type HttpReply } from '../sandbox/http.ts';
import { lastLines, outputLines } from '../sandbox/output.ts';
import { namedPorts, notedPorts, resetWatched } from './ports.ts';

/** How long an app that answers on a port of its own choice gets to open PORT as well. */
const OTHER_PORT_GRACE_MS = 5000;
/** How long an app that answers with an error status gets to finish starting. */
const SETTLE_MS = 10_000;
/** How long a server beside the app gets to listen. */
const SIDE_SERVER_MS = 60_000;
/** An app that prints nothing for this long has finished starting. */
const QUIET_MS = 1500;
/** An app that has not listened after this long, and reports a refused connection, is taken to retry for ever. */
const RETRYING_MS = 15_000;

const REFUSED = /ECONNREFUSED|Connection refused|ServerSelection/;
const LISTENING = /listen|running|started|serving/i;
/** The words of a line such as "Connected to the database", without its time, address or JSON. */
const DATABASE_READY =
  /[a-z ]*(?:(?:database|db|mongo\w*|sequelize|postgres\w*|mysql|tables?)\b[a-z ]*\b(?:connected|established|synced|synchroni[sz]ed|ready|initiali[sz]ed)|connected to [a-z ]*(?:database|db|mongo\w*|postgres\w*|mysql))/i;

export type Readiness = Pick<HostFile, 'ready' | 'ready_status' | 'ready_ports' | 'ready_log' | 'port'>;

/** What the lab may find out about a host file that gives no `ready`. */
export interface ReadyCandidates {
  /** Candidates for `ready`, the best first. */
  paths: string[];
  /** Where servers beside the app may listen. */
  ports: number[];
}

export function findApp(
  bench: Bench,
  guesses?: ReadyCandidates,
  warn = bench.job.warn,
): Promise<{ found: Readiness; output: string }> {
  return withCopy(bench, { id: 'baseline', tree: bench.host.tree, saveCacheAs: 'clean' }, async (copy) => {
    await resetWatched(copy);
    const found = await startAndFind(copy, guesses?.paths).catch(async (error: unknown) => {
      await copy.app?.kill();
      await namedPorts(copy, warn);
      throw error;
    });
    if (!guesses) return { found, output: '' };
    const ports = await awaitListeningPorts(copy, guesses.ports);
    const output = await settledOutput(copy);
    const line = lateReadyLine(output);
    return {
      found: { ...found, ...(ports.length && { ready_ports: ports }), ...(line && { ready_log: line }) },
      output,
    };
  });
}

async function startAndFind(copy: Copy, guesses?: string[]): Promise<Readiness> {
  const { file } = copy.bench.host;
  const began = Date.now();
  let answeringSince: number | undefined;
  let elsewhereSince: number | undefined;
  let found: Readiness = { ready: file.ready };
  const hasSettled = () => Date.now() - (answeringSince ??= Date.now()) > SETTLE_MS;
  const failure = (what: string) => {
    const output = copy.app?.output() ?? '';
    const message = `The start command \`${file.start}\` ${what}${lastLines(output)}`;
    return new CopyFailure('start_failed', message, { step: 'start', output });
  };

  async function readyAt(port: number): Promise<Readiness | undefined> {
    const replies: [string, HttpReply][] = [];
    for (const ready of guesses ?? [file.ready]) {
      const reply = await httpGet(copy.sandbox, port, ready, 30_000, copy.bench.job.signal);
      if (!reply || isSuccess(reply)) return reply && { ready };
      // A health path that answers 503 at first is a better sign than a page that answers at once.
      if (reply.status >= 500 && !hasSettled()) return undefined;
      replies.push([ready, reply]);
    }
    const up = replies.find(([, reply]) => isUp(file, reply));
    if (up) return { ready: up[0] };
    if (!guesses || !hasSettled()) return undefined;
    const [ready, reply] = replies.find(([, { status }]) => status === 404) ?? [];
    if (ready) return { ready, ready_status: reply?.status };
    if (port !== copy.port) return undefined;
    throw failure(
      `listens, but ${replies.map(([path, { status }]) => `${path} answers ${status}`).join(', ')}.`,
    );
  }

  async function isReady(): Promise<boolean> {
    const here = await readyAt(copy.port);
    if (here) return !!(found = here);
    if (
      guesses &&
      !answeringSince &&
      Date.now() - began > RETRYING_MS &&
      REFUSED.test(String(copy.app?.output()))
    )
      throw failure('waits for a server that is not there.');
    if (file.port) return false;
    const { asked, listening } = await notedPorts(copy);
    for (const port of asked.filter((each) => listening.includes(each)).reverse()) {
      const there = await readyAt(port);
      if (!there) continue;
      found = { ...there, port };
      return Date.now() - (elsewhereSince ??= Date.now()) > OTHER_PORT_GRACE_MS;
    }
    return false;
  }

  await copy.start({ isReady });
  return found;
}

async function awaitListeningPorts({ sandbox, bench }: Copy, ports: number[]): Promise<number[]> {
  const listening = new Set<number>();
  for (const began = Date.now(); listening.size < ports.length && Date.now() - began < SIDE_SERVER_MS;) {
    for (const port of ports)
      if ((await sandbox.connect(port).catch(() => undefined))?.destroy()) listening.add(port);
    bench.job.signal.throwIfAborted();
    await sleep(200);
  }
  return ports.filter((port) => listening.has(port));
}

async function settledOutput({ app }: Copy): Promise<string> {
  let length = -1;
  for (let waited = 0; waited < SETTLE_MS && length !== app?.output().length; waited += QUIET_MS) {
    length = app?.output().length ?? 0;
    await sleep(QUIET_MS);
  }
  return stripVTControlCharacters(String(app?.output()));
}

/** Some apps listen first and set up their database afterwards. A request in between fails, or finds half a schema. */
function lateReadyLine(output: string): string | undefined {
  const lines = outputLines(output);
  const listens = lines.findIndex((line) => LISTENING.test(line));
  const later =
    listens < 0 ? [] : lines.slice(listens + 1).filter((line) => !/error|fail|unable|not /i.test(line));
  return later.flatMap((line) => DATABASE_READY.exec(line)?.[0].trim() ?? []).at(-1);
}
