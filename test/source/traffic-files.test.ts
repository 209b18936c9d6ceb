import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { InputError } from '../../src/lab/core/util/errors.ts';
import { readTrafficFile } from '../../src/lab/source/traffic/files.ts';
import { scriptsOf } from '../../src/lab/source/traffic/recorded.ts';
import { Flow } from '../../src/lab/source/traffic/script.ts';

const dir = mkdtempSync(join(tmpdir(), 'bugwalk-traffic-'));
afterAll(() => rmSync(dir, { recursive: true }));

function read(content: string | Buffer | object) {
  const path = join(dir, 'given.txt');
  writeFileSync(
    path,
    typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
  );
  return readTrafficFile(path);
}
const plain = (base64 = '') => String(Buffer.from(base64, 'base64'));
/** `POST /items {"a":1}` for each request. */
const lines = async (content: string | Buffer | object) =>
  (await read(content)).map(({ method, url, request: { body } }) => `${method} ${url} ${plain(body)}`.trim());

const pairs = (headers: Record<string, string>) =>
  Object.entries(headers).map(([name, value]) => ({ name, value }));
const json = (value: unknown) => ({ mimeType: 'application/json', text: JSON.stringify(value) });
const entry = (url: string, request: object = {}, response: object = {}) => ({
  request: { method: 'GET', url: new URL(url, 'https://api.example.com').href, ...request },
  response: { status: 200, content: json({}), ...response },
});
const har = (...entries: object[]) => ({ log: { version: '1.2', entries } });
const api = (paths: object, more: object = {}) => ({ openapi: '3.0.3', paths, ...more });
const posting = (schema: object, schemas: object = {}) =>
  api(
    { '/a': { post: { requestBody: { content: { 'application/json': { schema } } } } } },
    { components: { schemas } },
  );
const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });

describe('a HAR', () => {
  test('gives the origin with the most API calls, in the order of sending', async () => {
    const picture = (name: string) =>
      entry(`https://cdn.example.com/${name}`, {}, { content: { mimeType: 'image/png' } });
    const file = har(
      ...['a', 'b', 'c', 'd'].map(picture),
      entry('https://stats.example.com/collect'),
      entry('data:application/json,{}'),
      entry('/items', { method: 'OPTIONS', headers: pairs({ 'Access-Control-Request-Method': 'POST' }) }),
      entry('/upload', { method: 'POST', bodySize: 9, postData: { text: '', _file: 'a.json' } }),
      { ...entry('/items?q=%C3%A9#top'), startedDateTime: '2024-03-10T10:00:02+01:00' },
      {
        ...entry('/items', { method: 'POST', postData: json({ name: 'é' }) }),
        startedDateTime: '2024-03-10T09:00:01Z',
      },
    );
    expect(await lines(file)).toEqual(['POST /items {"name":"é"}', 'GET /items?q=%C3%A9']);
  });

  test('gives the bodies that lie beside it, and says which entries it leaves out', async () => {
    const folder = join(dir, 'recorded');
    mkdirSync(folder);
    const post = (url: string, postData: object) =>
      entry(url, { method: 'POST', bodySize: -1, postData: { ...json(0), text: '', ...postData } });
    const file = har(
      post('/beside', { _file: 'body.json' }),
      post('/lost', { _file: 'none.json' }),
      post('/outside', { _file: '../secret.json' }),
      post('/linked', { _file: 'link.json' }),
      { request: { method: 'GET' } },
      post('/form', { mimeType: 'application/x-www-form-urlencoded', params: pairs({ a: '1 2' }) }),
      entry('/reply', {}, { content: { mimeType: 'application/json', _file: 'body.json' } }),
    );
    writeFileSync(join(folder, 'a.har'), JSON.stringify(file));
    writeFileSync(join(folder, 'body.json'), '{"name":"é"}');
    writeFileSync(join(dir, 'secret.json'), '{}');
    symlinkSync('../secret.json', join(folder, 'link.json'));
    const warnings: string[] = [];
    const served = await readTrafficFile(join(folder, 'a.har'), (text) => warnings.push(text));
    expect(served.map(({ url, request, reply }) => [url, plain(request.body), plain(reply?.body)])).toEqual([
      ['/beside', '{"name":"é"}', '{}'],
      ['/form', 'a=1+2', '{}'],
      ['/reply', '', '{"name":"é"}'],
    ]);
    expect(warnings).toEqual([
      expect.stringContaining('1 entry. `log.entries[4].request.url`'),
      expect.stringContaining('POST /lost, POST /outside, POST /linked'),
    ]);
  });

  test('is read as each browser writes it', async () => {
    const [first, cached, aborted] = await read(
      har(
        entry(
          '/a',
          { headers: pairs({ ':path': '/a', 'X-Zone': 'UTC' }) },
          {
            headers: pairs({ 'Set-Cookie': 'a=1; Path=/\nb=2' }),
            content: { encoding: 'base64', text: Buffer.from('["é"]').toString('base64') },
          },
        ),
        entry(
          '/b',
          { headers: pairs({ 'If-None-Match': '"1"' }), cookies: pairs({ b: '2' }) },
          { status: 304 },
        ),
        entry('/c', {}, { status: -1 }),
      ),
    );
    expect(first?.request.headers).toEqual({ 'x-zone': 'UTC' });
    expect(first?.reply?.headers['set-cookie']).toEqual(['a=1; Path=/', 'b=2']);
    expect(plain(first?.reply?.body)).toBe('["é"]');
    expect([cached?.request.headers, cached?.reply?.status]).toEqual([{ cookie: 'b=2' }, 200]);
    expect(aborted).not.toHaveProperty('reply');
  });

  test('keeps only the credentials that an earlier reply gave, and no script holds one', async () => {
    const token = 'SECRET-from-login';
    const served = await read(
      har(
        entry('/early?api_key=SECRET-1&page=2', { headers: pairs({ Authorization: 'Bearer SECRET-2' }) }),
        entry(
          '/login',
          { method: 'POST', headers: pairs({ 'X-Api-Key': 'SECRET-3', 'X-Author': 'ada' }) },
          {
            content: json({ token, note: 'SECRET-echoed' }),
            headers: pairs({ 'set-cookie': 'sid=SECRET-4; Secure' }),
          },
        ),
        entry('/me', {
          headers: pairs({
            Authorization: `Bearer ${token}`,
            Cookie: 'old=SECRET-5; sid=SECRET-4',
            'X-Auth-Token': 'SECRET-echoed',
          }),
        }),
      ),
    );
    expect(served.map(({ url, request }) => [url, request.headers])).toEqual([
      ['/early?page=2', {}],
      ['/login', { 'x-author': 'ada' }],
      ['/me', { authorization: `Bearer ${token}`, cookie: 'sid=SECRET-4' }],
    ]);
    const scripts = scriptsOf(served);
    expect(scripts.at(-1)?.script.at(-1)?.headers.authorization).toEqual(new Flow(1, ['token'], 'Bearer '));
    expect(JSON.stringify(scripts)).not.toContain('SECRET');
  });
});

describe('curl lines', () => {
  test('are read as a browser copies them', async () => {
    const [first, second] = await read(String.raw`curl 'https://example.com/items?a=1&b=2' \
  -X 'PUT' \
  -H 'Content-Type: application/json' \
  -H 'authorization: Bearer abcdefghij' \
  -b 'sid=1' -u ada:pw \
  --data-raw $'{"name":"it\'s \u00e9\\n#1 $HOME"}' \
  --compressed ;
curl 'https://ada:pw@example.com/next'`);
    expect(first).toMatchObject({ method: 'PUT', url: '/items?a=1&b=2' });
    expect(first?.request.headers).toEqual({ 'content-type': 'application/json' });
    expect(JSON.parse(plain(first?.request.body))).toEqual({ name: "it's é\n#1 $HOME" });
    expect(second).toEqual({
      at: 0,
      method: 'GET',
      url: '/next',
      request: { headers: {}, body: '', bytes: 0 },
    });
  });

  test.each([
    ["# it's a list\ncurl localhost:3000/a?x=1 # all of 'em\ncurl -sI example.com", ['GET /a?x=1', 'HEAD /']],
    ["$ curl -sSXPATCH --url http://h/a -d '{\n\"a\": 1}' | jq .\nit's done", ['PATCH /a {\n"a": 1}']],
    ['curl http://h/a#top --json \'{"a":\' --json 1} 2>/dev/null', ['POST /a {"a":1}']],
    ["curl -G http://h/a?x=1 -d y=2 --data-urlencode 'q=a b&c' -o out", ['GET /a?x=1&y=2&q=a%20b%26c']],
    ['ID=7\nT=$(cat t)\ncurl "$BASE/a/$ID" -H "X-T: $T" && curl http://h:$PORT/b', ['GET /a/7', 'GET /b']],
    ['```sh\ncurl -F f=@a.png http://h/up\ncurl \\ \n  http://h/a\n```', ['GET /a']],
    ["$ curl http://h/a \\\n> -d 'x\n\ny' |\n jq .\n} it's\n$ curl http://h/b", ['POST /a x\n\ny', 'GET /b']],
    ['curl http://h/a) fails\ncurl http://h/b |', ['GET /a', 'GET /b']],
    ['curl http://h/a 2>&1 -d {"a":1,b:[2]}', ['POST /a {a:1,b:[2]}']],
    ['export A="1"; B=${A}2\ncurl "http://h/$A/${B}"\\\n?c=3 &', ['GET /1/12?c=3']],
  ])('%j', async (text, expected) => expect(await lines(text)).toEqual(expected));
});

describe('OpenAPI', () => {
  test('gives a request with the required inputs, and one with all', async () => {
    const parameters = [
      { $ref: '#/components/parameters/a~1b' },
      { name: 'sort', in: 'query', schema: { enum: ['new', 'old'] } },
      { name: 'tag', in: 'query', schema: { type: 'array', example: ['x', 'y'] } },
      { name: 'on', in: 'query', required: true, schema: { type: 'string', format: 'date' } },
      { name: 'X-Api-Key', in: 'header', required: true, example: 'abc' },
    ];
    const file = api(
      {
        '/lists/{list}/{rest}': {
          parameters: [{ name: 'list', in: 'path', example: 'a b' }],
          get: { parameters },
        },
      },
      {
        info: { description: 'Try it:\ncurl http://h/other\n' },
        servers: [
          { url: 'https://{host}/api/{v}/', variables: { host: { default: 'h' }, v: { default: 'v2' } } },
        ],
        components: {
          parameters: { 'a/b': { name: 'size', in: 'query', schema: { type: 'integer', minimum: '5' } } },
        },
      },
    );
    expect(await lines(stringify(file))).toEqual([
      'GET /api/v2/lists/a%20b/1?on=2024-03-10',
      'GET /api/v2/lists/a%20b/1?size=5&sort=new&tag=x&tag=y&on=2024-03-10',
    ]);
    expect((await read(file))[0]?.request.headers).toEqual({});
  });

  test('makes bodies from schemas that are joined, and that hold themselves', async () => {
    const file = posting(ref('Task'), {
      Named: { required: ['id', 'name'], properties: { id: { readOnly: true }, name: { minLength: 8 } } },
      Task: {
        allOf: [ref('Named'), ref('Loop')],
        properties: {
          done: { type: 'boolean', default: false },
          cost: { oneOf: [{ type: 'null' }, { type: 'integer', exclusiveMinimum: 10, multipleOf: 5 }] },
          parent: ref('Task'),
          children: { type: 'array', items: ref('Task') },
        },
      },
      Loop: ref('Loop'),
    });
    expect(await lines(file)).toEqual([
      'POST /a {"name":"samplexx"}',
      'POST /a {"done":false,"cost":15,"children":[],"name":"samplexx"}',
    ]);
  });

  test('bounds a body whose schemas all name each other', async () => {
    const names = [...'abcdefghijklmnop'];
    const schema = () => ({ properties: Object.fromEntries(names.map((name) => [name, ref(name)])) });
    const [, full] = await lines(
      posting(ref('a'), Object.fromEntries(names.map((name) => [name, schema()]))),
    );
    expect(full?.length).toBeLessThan(10_000);
  });

  test('bounds nested lists, and ignores broken references that no request uses', async () => {
    const list = (items: object) => ({ type: 'array', minItems: 1e9, items });
    const file = posting(list(list(list({}))), { Unused: ref('Gone'), Remote: { $ref: 'pet.yaml#/Pet' } });
    expect((await lines(file)).join().length).toBeLessThan(10_000);
  });

  test('reads Swagger 2, less the forms', async () => {
    const text = `swagger: 2.0
basePath: /v1
paths:
  /pets:
    get: { parameters: [{ name: ids, in: query, required: true, type: array, default: [1, 2] }] }
    put: { parameters: [{ name: photo, in: formData, required: true, type: file }] }
    post: { parameters: [{ name: pet, in: body, schema: { $ref: '#/definitions/Pet' } }] }
definitions:
  Pet: { required: [born], properties: { born: { type: string, example: 2020-01-02 } } }
`;
    expect(await lines(text)).toEqual(['POST /v1/pets {"born":"2020-01-02"}', 'GET /v1/pets?ids=1%2C2']);
  });
});

test.each([
  ['a HAR', JSON.stringify(har(entry('/é')), null, 2)],
  ['curl lines', "curl \\\n  'http://h/é'\n"],
  [
    'OpenAPI',
    stringify(api({ '/{name}': { get: { parameters: [{ name: 'name', in: 'path', example: 'é' }] } } })),
  ],
])('%s may have a byte order mark, CRLF or UTF-16', async (_, text) => {
  for (const encoding of ['utf8', 'utf16le'] as const)
    expect(await lines(Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, encoding))).toEqual([
      'GET /%C3%A9',
    ]);
});

test.each<[string | object, RegExp]>([
  [' \n', /given.txt is empty/],
  ['GET /items', /given.txt is of no kind/],
  ['PK\x03\x04', /zip archive/],
  [{ item: [] }, /no `log`, `openapi` or `swagger`/],
  ['{\n"log": {},\n}', /given.txt:3: this is not valid JSON/],
  [har({ request: { method: 'GET' } }), /`log.entries\[0\].request.url` is missing/],
  [har(entry('/app.js')), /no request that the walk can use/],
  ['curl http://h/a -H content-type:text/xml -d "<a/>"', /no request that the walk can use/],
  ['curl http://h/a\n'.repeat(5001), /5001 requests; the limit is 5000/],
  ['curl \\\n http://h/a\ncurl http://h/a -d @given.txt', /given.txt:3: -d names a file/],
  ["curl http://h/a\ncurl 'http://h/b", /:2: A quote .* never closed/],
  ['curl http://h/a\n  -H "a: b"', /:2: This is not a curl command/],
  ['curl http://h/a?b=1&c=2', /:1: An & ends/],
  ['curl http://h/$ID', /:1: \$ID has no value/],
  ['curl http://h/a -d $(cat body)', /:1: This takes text from a file or a command/],
  ['curl ^"http://h/a^" ^\n -H ^"a: b^"', /:1: This is written for cmd/],
  ['curl ‘http://h/a’', /:1: .* is not an HTTP address/],
  ['curl -s', /:1: This command has no address/],
  ['openapi: 3.0.0\npaths:\n\t/a: {}', /given.txt:3: Tabs/],
  ['openapi: 3.0.0\npaths: &a\n  /a: *a', /in place of YAML's aliases/],
  ['```yaml\nopenapi: 3.0.0\n```', /:1: this line has a Markdown fence/],
  [api({ '/a': { get: { parameters: [{ name: 'q', in: 'Query' }] } } }), /q of \/a has no valid `in`/],
  [{ swagger: '1.2' }, /of version 1.2/],
  [posting(ref('Gone')), /Gone names nothing/],
  [posting({ $ref: 'pet.yaml#/Pet' }), /names another file/],
  [posting(ref('A'), { A: ref('Gone') }), /Gone names nothing/],
  [posting(ref('A'), { A: { $ref: 'given.txt#/paths' } }), /given.txt#\/paths names another file/],
  ['curl http://h/a?q=f(x) -d y', /:1: This takes text from a file or a command/],
])('refusal %#', async (content, message) => {
  const error: unknown = await read(content).catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(String(error)).toMatch(message);
});
