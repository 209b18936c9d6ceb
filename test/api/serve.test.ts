import fc from 'fast-check';
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { CallArguments } from '../../src/contract/calls.ts';
import { loadScreens } from '../../src/web/screens.ts';
import { workspace } from '../support/cli.ts';

type Headers = Record<string, string>;
const lab = workspace();
let server: ReturnType<typeof lab.start>, url: URL, script: string;

beforeAll(async () => {
  server = lab.start(['serve', '--json']);
  const printed = JSON.parse(String(await once(server.child.stdout, 'data')));
  url = new URL(printed.url ?? expect.fail(printed.error));
  script = /assets\/[^"]+\.js/.exec((await page(url.pathname)).body)?.[0] ?? '';
});

afterAll(async () => {
  server.child.kill('SIGINT');
  expect(await server.done).toMatchObject({ code: 0, json: { url: url.href } });
});

/** Sends the path and the headers as they are, which `fetch` would not. */
async function page(path: string, headers: Headers = {}) {
  const request = get({ host: url.hostname, port: url.port, path, headers });
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

async function socket(path = `${url.pathname}calls`, headers: Headers = { origin: url.origin }) {
  const client = new WebSocket(`ws://${url.host}${path}`, { headers });
  await once(client, 'open');
  return client;
}

async function call(client: WebSocket, name: string, args: unknown) {
  client.send(JSON.stringify({ t: 'q', i: '1', m: name, a: args }));
  const [reply] = (await once(client, 'message')) as [Buffer];
  return JSON.parse(reply.toString()) as { r?: unknown; e?: { message: string } };
}

describe('who is let in', () => {
  test('the printed address gives the screens, on loopback and under a strict policy', async () => {
    expect(url.hostname).toBe('127.0.0.1');
    const { status, body, headers } = await page(url.pathname);
    expect([status, body]).toEqual([200, expect.stringContaining('<title>Bugwalk</title>')]);
    expect(headers['content-security-policy']).toContain("default-src 'none'; script-src 'self'");
    expect(headers['content-security-policy']).not.toContain('unsafe');
    expect(headers['referrer-policy']).toBe('no-referrer');
    expect((await page(url.pathname + script)).headers['content-type']).toContain('javascript');
    expect((await page(url.pathname, { host: `localhost:${url.port}` })).status).toBe(200);
  });

  test('a missing or wrong token is refused', async () => {
    const token = url.pathname.slice(1, -1);
    const wrong = ['', token.slice(1), `${token}0`, '0'.repeat(token.length), `x/${token}`];
    for (const base of ['/', ...wrong.map((guess) => `/${guess}/`)]) {
      expect((await page(base)).status).toBe(403);
      expect((await page(base + script)).status).toBe(403);
      await expect(socket(`${base}calls`)).rejects.toThrow('403');
    }
  });

  test('a foreign Host is refused, even with the token and an Origin to match', async () => {
    for (const host of [`app.example:${url.port}`, `127.0.0.1.app.example:${url.port}`, '127.0.0.1:1']) {
      expect((await page(url.pathname, { host })).status).toBe(403);
      await expect(socket(undefined, { host, origin: `http://${host}` })).rejects.toThrow('403');
    }
  });

  test('a foreign Origin is refused, and so is a socket with none', async () => {
    for (const origin of ['http://app.example', 'http://127.0.0.1:1', `https://${url.host}`, 'null']) {
      expect((await page(url.pathname, { origin })).status).toBe(403);
      await expect(socket(undefined, { origin })).rejects.toThrow('403');
    }
    await expect(socket(undefined, {})).rejects.toThrow('403');
  });

  test('no path leads out of the screens', async () => {
    for (const path of [
      '../../package.json',
      'assets/../../../package.json',
      '..%2f..%2fpackage.json',
      '%',
    ]) {
      expect((await page(url.pathname + path)).status).toBe(404);
    }
  });
});

describe('calls', () => {
  test('a call reaches the lab', async () => {
    const { r } = await call(await socket(), 'listCases', []);
    expect(r).toContainEqual(expect.objectContaining({ origin: 'catalog', host: 'task-report' }));
  });

  test('only the names in the contract can be called', async () => {
    const client = await socket();
    const names = fc.string().filter((name) => !Object.hasOwn(CallArguments, name));
    const examples = ['constructor', '__proto__', 'toString', 'close', '$close'].map((name): [string] => [
      name,
    ]);
    await fc.assert(
      fc.asyncProperty(names, async (name) => {
        expect((await call(client, name, [])).e).toEqual({ message: `The lab has no call named "${name}".` });
      }),
      { seed: 1, examples },
    );
  });

  test.each([
    ['listCases', ['extra']],
    ['readCase', []],
    ['startQualification', [{ case: 'x', quick: 'yes' }]],
    ['startQualification', [{ case: 'x', quick: true, sandbox: 'none' }]],
    ['followJob', ['job', '0']],
    ['cancelJob', [{ id: 1 }]],
    ['exportCase', [{ case: 'x' }]],
  ])('%s refuses the arguments %j', async (name, args) => {
    expect((await call(await socket(), name, args)).e?.message).toContain(`Bad arguments for ${name}`);
  });

  test("the lab's error crosses as its message alone", async () => {
    const reply = await call(await socket(), 'readCase', [join(lab.home, 'no such case')]);
    expect(reply.e).toEqual({ message: expect.stringContaining('no such case') });
  });

  test('what is no call is dropped, and what is too large ends only that connection', async () => {
    const client = await socket();
    for (const junk of ['{', 'null', '[]', '{"t":"s","i":"1"}', Buffer.of(255)]) client.send(junk);
    expect((await call(client, 'listCases', [])).r).toBeInstanceOf(Array);
    client.on('error', () => {}).send('x'.repeat(2 ** 24));
    await new Promise((resolve) => client.on('close', resolve));
    expect((await call(await socket(), 'listCases', [])).r).toBeInstanceOf(Array);
  });
});

test('a port in use and screens that are not built are named, with the remedy', async () => {
  const second = await lab.run(['serve', '--port', url.port]);
  expect([second.code, second.json.error]).toEqual([3, expect.stringMatching(/is in use.*--port/)]);
  await expect(loadScreens(join(lab.home, 'absent'))).rejects.toThrow('npm run build');
});
