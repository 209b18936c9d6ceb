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
  isWrite,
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

export const REPLY_TIMEOUT_MS = 10_000;
const MAX_BODY_BYTES = 1024 * 1024;
/** How long to wait for mail, which an app may send after its reply. */
const [MAIL_TIMEOUT_MS, MAIL_POLL_MS] = [3000, 25];
/** Used only by the cookie jar. It is HTTPS because Playwright sends `Secure` cookies to loopback addresses too. */
const ORIGIN = 'https://127.0.0.1';
const NO_REPLY: Answer = { status: 0, text: '', headers: {} };
/** Stands for the reply to a skippable step that was not sent. */
export const SKIPPED: Answer = { ...NO_REPLY };

/** The jars that have been given a cookie. Searching an empty one costs a tenth of a request. */
const usedJars = new WeakSet<CookieJar>();

/** The URL of a step whose placeholders have been resolved. */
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

function withCapturedToken(answer: Answer, { from, pattern }: Capture, jar: CookieJar): Answer {
  const found =
    from === 'cookie'
      ? jar.getCookiesSync(ORIGIN, { allPaths: true }).find(({ key }) => key === pattern)?.value
      : new RegExp(pattern).exec(answer.text)?.[1];
  return { ...answer, json: found === undefined ? {} : { token: from === 'page' ? found : unescape(found) } };
}

/** Sends the next steps of a script at the same time. Gives nothing if one needs a value which an earlier reply lacks. */
export type SendNext = (steps: Step[], before?: () => Promise<void>) => Promise<Answer[] | undefined>;

/** How long a step may wait for its reply, where that depends on earlier replies. */
export interface ReplyLimit {
  msFor(step: Step): number;
  /** Gets the time that each reply took. */
  note(step: Step, ms: number): void;
}

/** Sends scripts to one started app, as Playwright's `request` would. */
export class Sender {
  private readonly agent = new Agent({ keepAlive: true });
  /** Set once a request has timed out. No further requests are sent. */
  hangs = false;
  /** When the app last accepted a write. */
  private writtenAt = 0;

  constructor(
    connect: (port: number) => Promise<Duplex>,
    private readonly ports: { app: number; mailbox?: number },
    private readonly signal: AbortSignal,
    private readonly limit: number | ReplyLimit = REPLY_TIMEOUT_MS,
  ) {
    const noop = () => undefined;
    this.agent.createConnection = ({ port }, done) => {
      connect(Number(port)).then(
        // The HTTP agent expects a socket, but a connection into a container is a plain stream.
        (stream) => done?.(null, 'ref' in stream ? stream : Object.assign(stream, socketMethods(noop))),
        (error: Error) => done?.(error, undefined as never),
      );
      return undefined;
    };
  }

  /** Returns one answer for each step. Stops early at a step that needs a value which an earlier reply lacks. */
  async run(script: Script, run: number, beforeLast?: () => Promise<void>): Promise<Answer[]> {
    const sendNext = this.begin(run);
    const answers: Answer[] = [];
    for (const group of concurrentGroups(script)) {
      const replies = await sendNext(group, group.at(-1) === script.at(-1) ? beforeLast : undefined);
      if (!replies) break;
      answers.push(...replies);
    }
    return answers;
  }

  /** Begins a script whose steps are given one after another. They share cookies, and may use earlier replies. */
  begin(run: number): SendNext {
    const answers = new Map<number, Answer>();
    const jar = new CookieJar(undefined, { looseMode: true });
    return async (group, before) => {
      let isResolved = true;
      const resolveLeaf = (leaf: Leaf): Leaf => {
        if (leaf instanceof Fresh) return leaf.numbered(run);
        if (!(leaf instanceof Flow)) return leaf;
        const value = valueAt(answers.get(leaf.step)?.json, leaf.path);
        if (typeof value === 'string' || typeof value === 'number')
          return leaf.prefix ? leaf.prefix + value : value;
        isResolved = false;
        return null;
      };
      const steps = group.map((step) => mapInputs(step, resolveLeaf));
      if (!isResolved && !group.every(({ isSkippable }) => isSkippable)) return undefined;
      await before?.();
      if (group[0]?.pauseMs) await sleep(group[0].pauseMs);
      while (group[0]?.isSpaced && performance.now() - this.writtenAt < 1) await sleep(1);
      const replies = isResolved
        ? await Promise.all(steps.map((step, at) => this.timedExchange(group[at] as Step, step, jar)))
        : steps.map(() => SKIPPED);
      this.signal.throwIfAborted();
      for (const [index, { id }] of steps.entries()) answers.set(id, replies[index] as Answer);
      return replies;
    };
  }

  close(): void {
    this.agent.destroy();
  }

  /** The limit goes by the step as it was written, whose route has no values from replies in it. */
  private async timedExchange(written: Step, step: Step, jar: CookieJar): Promise<Answer> {
    const { limit } = this;
    if (typeof limit === 'number') return this.exchange(step, jar, limit);
    const began = performance.now();
    const answer = await this.exchange(step, jar, limit.msFor(written));
    if (answer.status) limit.note(written, performance.now() - began);
    return answer;
  }

  private async exchange(step: Step, jar: CookieJar, replyMs: number): Promise<Answer> {
    const { capture } = step;
    if (capture?.from === 'mail')
      return withCapturedToken(await this.mailTo(step.query.to ?? null), capture, jar);
    const url = () => ORIGIN + urlOf({ ...step, tail: '' });
    const answer = await this.send(
      step,
      usedJars.has(jar) ? jar.getCookieStringSync(url()) : '',
      this.ports.app,
      replyMs,
    );
    if (isWrite(step) && answer.status < 400) this.writtenAt = performance.now();
    for (const line of [answer.headers['set-cookie'] ?? []].flat()) {
      jar.setCookieSync(line, url(), { ignoreError: true });
      usedJars.add(jar);
    }
    return capture ? withCapturedToken(answer, capture, jar) : answer;
  }

  /** Returns the newest mail to an address as a reply, or a 404 if none arrives. */
  private async mailTo(address: Leaf): Promise<Answer> {
    const { mailbox } = this.ports;
    for (let waited = 0; mailbox && waited < MAIL_TIMEOUT_MS; waited += MAIL_POLL_MS) {
      const { json } = await this.send(stepOf('GET', '/messages'), '', mailbox, REPLY_TIMEOUT_MS);
      const mail = jsonList(json)
        .map(partOf)
        .findLast(({ to }) => jsonList(to).includes(leafText(address)));
      const parts = [mail?.text, mail?.html].filter((part) => typeof part === 'string');
      if (mail) return { status: 200, text: parts.join('\n'), headers: {} };
      await sleep(MAIL_POLL_MS, undefined, { signal: this.signal });
    }
    return { status: 404, text: '', headers: {} };
  }

  private async send(step: Step, cookie: string, port: number, replyMs: number): Promise<Answer> {
    if (this.hangs) return NO_REPLY;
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
      }, replyMs);
      const reply = await new Promise<IncomingMessage>((resolve, reject) =>
        outgoing.on('response', resolve).on('error', reject).end(body),
      );
      // An event stream never ends, so its body is not read.
      if (isStream(reply))
        return { status: reply.destroy().statusCode ?? 0, text: '', headers: reply.headers };
      const chunks: Buffer[] = [];
      let bytes = 0;
      for await (const chunk of reply as AsyncIterable<Buffer>) {
        chunks.push(chunk);
        if ((bytes += chunk.length) > MAX_BODY_BYTES) break;
      }
      const text = Buffer.concat(chunks).toString();
      return { status: reply.statusCode ?? 0, text, json: tryParseJson(text), headers: reply.headers };
    } catch {
      return NO_REPLY;
    } finally {
      clearTimeout(timer);
    }
  }
}

const socketMethods = (noop: () => void) => ({
  ref: noop,
  unref: noop,
  setKeepAlive: noop,
  setTimeout: noop,
});
