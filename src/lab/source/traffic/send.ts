import { Agent, request, type IncomingMessage } from 'node:http';
import { unescape } from 'node:querystring';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { CookieJar } from 'tough-cookie';
import { jsonList, partOf } from './samples.ts';
import {
  concurrentGroups,
  Flow,
  Fresh,
  leavesOf,
  mapInputs,
  nameAt,
  stepOf,
  tryParseJson,
  valueAt,
  type Answer,
  type Capture,
  type Leaf,
  type Script,
  type Step,
} from './script.ts';

const REPLY_MS = 10_000;
const BODY_BYTES = 1024 * 1024;
/** An app may send its mail after its reply. */
const [MAIL_MS, MAIL_POLL_MS] = [3000, 25];
/** For the cookie jar alone. Playwright sends `Secure` cookies to loopback too. */
const ORIGIN = 'https://127.0.0.1';
const SILENCE: Answer = { status: 0, text: '', headers: {} };

/** The address of a step whose inputs are plain values. */
export function urlOf({ path, query, tail = '' }: Step): string {
  const search = String(
    new URLSearchParams(
      Object.entries(query).map(([name, leaf]): [string, string] => [name, leafText(leaf)]),
    ),
  );
  return `/${path.map((leaf) => encodeURIComponent(leafText(leaf))).join('/')}${tail}${search && `?${search}`}`;
}

export const leafText = (leaf: Leaf): string =>
  (typeof leaf === 'string' ? leaf : JSON.stringify(leaf)).replace(/\p{Surrogate}/gu, '\uFFFD');

export const isStream = ({ headers }: Pick<Answer, 'headers'>): boolean =>
  /^text\/event-stream/.test(String(headers['content-type']));

/** The body of a step that is sent as a form. */
export const formOf = ({ body }: Step): string =>
  String(
    new URLSearchParams(
      leavesOf(body).map(([path, leaf]): [string, string] => [nameAt(path), leafText(leaf)]),
    ),
  );

function captured(answer: Answer, { from, pattern }: Capture, jar: CookieJar): Answer {
  const found =
    from === 'cookie'
      ? jar.getCookiesSync(ORIGIN, { allPaths: true }).find(({ key }) => key === pattern)?.value
      : new RegExp(pattern).exec(answer.text)?.[1];
  return { ...answer, json: found === undefined ? {} : { token: from === 'page' ? found : unescape(found) } };
}

/** Sends scripts to one started app, as Playwright's `request` would. */
export class Sender {
  private readonly agent = new Agent({ keepAlive: true });
  /** After one request that hangs, the app gets no more. */
  hangs = false;

  constructor(
    connect: (port: number) => Promise<Duplex>,
    private readonly ports: { app: number; mailbox?: number },
    private readonly signal: AbortSignal,
    private readonly replyMs = REPLY_MS,
  ) {
    const idle = () => undefined;
    this.agent.createConnection = ({ port }, done) => {
      connect(Number(port)).then(
        // The agent takes every connection for a socket, and one into a container is a plain stream.
        (stream) => done?.(null, 'ref' in stream ? stream : Object.assign(stream, socketMethods(idle))),
        (error: Error) => done?.(error, undefined as never),
      );
      return undefined;
    };
  }

  /** One answer a step. It stops early at a step whose earlier reply lacks the value that it needs. */
  async run(script: Script, run: number, beforeLast?: () => Promise<void>): Promise<Answer[]> {
    const answers = new Map<number, Answer>();
    const jar = new CookieJar(undefined, { looseMode: true });
    for (const group of concurrentGroups(script)) {
      let isWhole = true;
      const plain = (leaf: Leaf): Leaf => {
        if (leaf instanceof Fresh) return leaf.numbered(run);
        if (!(leaf instanceof Flow)) return leaf;
        const value = valueAt(answers.get(leaf.step)?.json, leaf.path);
        if (typeof value === 'string' || typeof value === 'number')
          return leaf.prefix ? leaf.prefix + value : value;
        isWhole = false;
        return null;
      };
      const steps = group.map((step) => mapInputs(step, plain));
      if (!isWhole && !group.every(({ isSkippable }) => isSkippable)) break;
      if (group.at(-1) === script.at(-1)) await beforeLast?.();
      if (group[0]?.pauseMs) await sleep(group[0].pauseMs);
      const replies = await Promise.all((isWhole ? steps : []).map((step) => this.exchange(step, jar)));
      this.signal.throwIfAborted();
      for (const [index, { id }] of steps.entries()) answers.set(id, replies[index] ?? SILENCE);
    }
    return [...answers.values()];
  }

  close(): void {
    this.agent.destroy();
  }

  private async exchange(step: Step, jar: CookieJar): Promise<Answer> {
    const { capture } = step;
    if (capture?.from === 'mail') return captured(await this.mailTo(step.query.to ?? null), capture, jar);
    const url = ORIGIN + urlOf({ ...step, tail: '' });
    const answer = await this.send(step, jar.getCookieStringSync(url), this.ports.app);
    for (const line of [answer.headers['set-cookie'] ?? []].flat())
      jar.setCookieSync(line, url, { ignoreError: true });
    return capture ? captured(answer, capture, jar) : answer;
  }

  /** The newest mail to an address, as the text of a reply. 404 if none comes. */
  private async mailTo(address: Leaf): Promise<Answer> {
    const { mailbox } = this.ports;
    for (let waited = 0; mailbox && waited < MAIL_MS; waited += MAIL_POLL_MS) {
      const { json } = await this.send(stepOf('GET', '/messages'), '', mailbox);
      const mail = jsonList(json)
        .map(partOf)
        .findLast(({ to }) => jsonList(to).includes(leafText(address)));
      const parts = [mail?.text, mail?.html].filter((part) => typeof part === 'string');
      if (mail) return { status: 200, text: parts.join('\n'), headers: {} };
      await sleep(MAIL_POLL_MS, undefined, { signal: this.signal });
    }
    return { status: 404, text: '', headers: {} };
  }

  private async send(step: Step, cookie: string, port: number): Promise<Answer> {
    if (this.hangs) return SILENCE;
    const sent = step.raw ?? (step.isForm ? formOf(step) : JSON.stringify(step.body));
    const type = step.isForm ? 'application/x-www-form-urlencoded' : 'application/json';
    const body = sent === undefined ? undefined : Buffer.from(sent);
    const headers = {
      'user-agent': 'Playwright',
      accept: '*/*',
      ...(cookie && { cookie }),
      ...(body && { 'content-type': type, 'content-length': body.length }),
      ...Object.fromEntries(Object.entries(step.headers).map(([name, leaf]) => [name, leafText(leaf)])),
    };
    let timer: NodeJS.Timeout | undefined;
    try {
      const outgoing = request({
        agent: this.agent,
        host: '127.0.0.1',
        port,
        method: step.method,
        path: urlOf(step),
        headers,
      });
      timer = setTimeout(() => {
        this.hangs = true;
        outgoing.destroy(new Error('no reply'));
      }, this.replyMs);
      const reply = await new Promise<IncomingMessage>((resolve, reject) =>
        outgoing.on('response', resolve).on('error', reject).end(body),
      );
      // It never ends.
      if (isStream(reply))
        return { status: reply.destroy().statusCode ?? 0, text: '', headers: reply.headers };
      const chunks: Buffer[] = [];
      let bytes = 0;
      for await (const chunk of reply as AsyncIterable<Buffer>) {
        chunks.push(chunk);
        if ((bytes += chunk.length) > BODY_BYTES) break;
      }
      const text = Buffer.concat(chunks).toString();
      return { status: reply.statusCode ?? 0, text, json: tryParseJson(text), headers: reply.headers };
    } catch {
      return SILENCE;
    } finally {
      clearTimeout(timer);
    }
  }
}

const socketMethods = (idle: () => void) => ({
  ref: idle,
  unref: idle,
  setKeepAlive: idle,
  setTimeout: idle,
});
