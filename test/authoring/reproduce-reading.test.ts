import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { missingFrom } from '../../src/lab/authoring/reproduce/extract.ts';
import { marksOf } from '../../src/lab/authoring/reproduce/marks.ts';
import { otherInputs, otherSymptom } from '../../src/lab/authoring/reproduce/match.ts';
import { planByRules } from '../../src/lab/authoring/reproduce/plan.ts';
import { requestsIn } from '../../src/lab/authoring/reproduce/requests.ts';
import { signatureByRules, tidied } from '../../src/lab/authoring/reproduce/rules.ts';
import { cleanPasted } from '../../src/lab/source/report/pasted.ts';
import { Redactor } from '../../src/lab/source/report/redact.ts';

const read = (text) => signatureByRules(tidied(cleanPasted(text, 'It')));
const sent = (text) => requestsIn(text).map(({ method, url, body }) => `${method} ${url} ${body}`.trim());

describe('rules', () => {
  test("GitHub's classic template, half filled in, with Windows line ends", () => {
    const text = `<!-- Please fill this in -->
**Describe the bug**
A clear and concise description of what the bug is.

**To Reproduce**
Steps to reproduce the behavior:
1. Go to the report page
2. Type "2026-03-08" as the day
3. Scroll down to '....'
4. See error

**Expected behavior**
The total is 12.

**Actual behavior**
The total is 11.

**Desktop (please complete the following information):**
 - OS: [e.g. iOS]
 - Browser: Firefox 128

- [x] I have searched the existing issues
`;
    expect(read(text.replaceAll('\n', '\r\n'))).toEqual({
      inputs: '1. Go to the report page\n2. Type "2026-03-08" as the day',
      assertion_that_fails: 'The total is 12.',
      actual_output: 'The total is 11.',
      env: '- Browser: Firefox 128',
    });
  });

  test('an issue form with a stack trace', () => {
    const signature = read(`### What happened?

POST /api/tasks with {"title": null} crashes. It should answer with a 400.

### Relevant log output

\`\`\`shell
\u001b[31mTypeError: Cannot read properties of null (reading 'trim')\u001b[0m
    at createTask (/app/src/tasks.js:12:20)
    at async Server.<anonymous> (/app/src/server.js:40:5)
\`\`\`

### Which browser?

_No response_

### Version

2.3.1
`);
    expect(sent(signature.inputs)).toEqual(['POST /api/tasks {"title": null}']);
    expect(signature).toMatchObject({ assertion_that_fails: 'It should answer with a 400.', env: '2.3.1' });
    expect(signature.actual_output).not.toContain('tasks.js');
    expect(marksOf(signature)).toEqual({
      statuses: [],
      errors: ["Cannot read properties of null (reading 'trim')"],
      values: [],
      isEmpty: false,
    });
  });

  test('prose', () => {
    expect(
      read(
        'When I search for "PEAR" I get 0 results, but it should find the pear. This only happens with capitals. I am on Node 20.11.1.',
      ),
    ).toEqual({
      inputs: 'When I search for "PEAR"',
      actual_output: 'I get 0 results',
      assertion_that_fails: 'but it should find the pear.',
      precondition: 'This only happens with capitals.',
      env: 'Node 20.11.1',
    });
  });

  test('a copy of a terminal, in a quoted mail', () => {
    const signature = read(
      `> Hi,\n>\n> $ curl -s localhost:3000/items?q=PEAR\n> {"error":"no such fruit"}\n>\n> I expected ["pear"].`,
    );
    expect(sent(signature.inputs)).toEqual(['GET /items?q=PEAR']);
    expect(marksOf(signature).values).toEqual(['{"error":"no such fruit"}']);
    expect(signature.assertion_that_fails).toBe('I expected ["pear"].');
  });

  test('Jira, a curl command in a sentence, and the output of curl -i and -v', () => {
    expect(
      read(
        '*Steps to Reproduce:*\n# Open the list\n# Type {{PEAR}}\n\n*Expected Result:*\n1 row\n\n*Actual Result:*\n0 rows',
      ),
    ).toEqual({
      inputs: '1. Open the list\n1. Type `PEAR`',
      assertion_that_fails: '1 row',
      actual_output: '0 rows',
    });
    const inline = read('When I run curl localhost:3000/items?page=0 I get a 500 but it should be 200.');
    expect([sent(inline.inputs), marksOf(inline).statuses]).toEqual([['GET /items?page=0'], [500]]);
    for (const output of [
      'HTTP/1.1 200 OK\nContent-Length: 11\n',
      '*   Trying 127.0.0.1:3000...\n> GET /a HTTP/1.1\n>\n< HTTP/1.1 200 OK\n< Content-Length: 11\n<',
    ]) {
      const signature = read(`$ curl -i localhost:3000/a\n${output}\n{"total":7}\n\nThe total should be 8.`);
      expect(marksOf(signature)).toMatchObject({ statuses: [200], values: ['{"total":7}'] });
      expect(signature.env).toBeUndefined();
    }
  });

  test('steps keep their repeats, and a request that is there for contrast is left out', () => {
    expect(sent('1. GET /a\n2. DELETE /a/1\n3. DELETE /a/1\n4. GET /a')).toHaveLength(4);
    expect(
      sent(read('GET /a?tz=Paris gives a 400, it should be 200. GET /a?tz=No is refused too.').inputs),
    ).toEqual(['GET /a?tz=Paris']);
  });

  test.each([
    ['a body in prose', 'POST /projects with name "Home" gives a 400. It should be 201.'],
    [
      'a step in prose',
      'Steps:\n1. Create a task in the UI\n2. GET /tasks/4711\n\nExpected: 200\nActual: 404',
    ],
    ['a negated wish', 'GET /a gives a 500. It should not return a 404.'],
  ])('write no check for %s', (_, text) => {
    expect(missingFrom(read(text))).toEqual([]);
    expect(planByRules({ precondition: 'cold', ...read(text) })).toBeUndefined();
  });

  test('labels', () => {
    const signature = read(
      'Request: GET /items?page=0\nExpected: 200\nActual: 500 Internal Server Error\nNode: 22',
    );
    expect(signature).toEqual({
      inputs: 'GET /items?page=0',
      assertion_that_fails: '200',
      actual_output: '500 Internal Server Error',
      env: 'Node: 22',
    });
  });

  test('what is not there is missing, and not made up', () => {
    expect(read('Search is broken, please fix!')).toEqual({});
    expect(missingFrom(read('I clicked Save. It should work, but it gives a wrong result.'))).toEqual([
      'actual_output',
    ]);
  });

  test.each([
    [
      'bash',
      `curl -X POST http://a.io/x?y=1 \\\n  -H 'content-type: application/json' \\\n  -d '{"a":"b c"}' | jq .`,
    ],
    [
      'cmd',
      `curl ^"http://a.io/x?y=1^" ^\n  -H ^"content-type: application/json^" ^\n  --data-raw ^"^{^\\^"a^\\^":^\\^"b c^\\^"^}^"`,
    ],
    ['PowerShell', `curl.exe 'http://a.io/x?y=1' \`\n  --json '{"a":"b c"}'`],
    ['backticks', `I ran \`curl 'a.io/x?y=1' --json '{"a":"b c"}'\` and it isn't right.`],
    ['a word processor', `curl “http://a.io/x?y=1” --json ‘{"a":"b c"}’`],
    ['raw HTTP', `POST /x?y=1 HTTP/1.1\nHost: a.io\nContent-Type: application/json\n\n{"a":"b c"}`],
  ])('a request from %s', (_, text) => expect(sent(text)).toEqual(['POST /x?y=1 {"a":"b c"}']));

  test.each([
    ['I get a 500. Other titles return 201 Created.', { statuses: [500] }],
    ['400 Bad Request: title should be text', { errors: ['title should be text'] }],
    ['Status Code: 422', { statuses: [422] }],
    ['400 Bad Request: database is locked', { statuses: [400], errors: ['database is locked'] }],
    ['HTTPError: 500 Server Error: Oops for url: http://localhost:3000/a', { statuses: [500], errors: [] }],
    ['a 500 instead of 200', { statuses: [500], values: [] }],
    ['It returns 200 items, not 50', { statuses: [], values: ['200'] }],
    ['HTTP/1.1 200 OK with `{"n":2}`', { statuses: [200], values: ['{"n":2}'] }],
  ])('the marks of "%s"', (text, marks) => expect(marksOf({ actual_output: text })).toMatchObject(marks));
});

describe('a failure counts only with the reported', () => {
  const message = (body, headers = {}) => ({ headers, body: btoa(body), bytes: body.length });
  const seen = (received, status, body, { method = 'GET', url = '/a?page=2', headers = {} } = {}) => ({
    errors: [
      { assertion: true, message: `expect(received).toBe(expected)\n\nExpected: 20\nReceived: ${received}` },
    ],
    log: '',
    traffic: [{ method, url, request: message('', headers), reply: { ...message(body), status } }],
  });

  test.each([
    [
      '{"page":1,"total":19}',
      seen('19', 200, '{"page":1,"total":19,"more":2}'),
      seen('1', 200, '{"page":1,"total":5}'),
    ],
    ['Page 2 has 19 rows', seen('19', 200, '[]'), seen('2', 200, '{"n":19}')],
    [
      '`items` has `zebra` with 99',
      seen('99', 200, '{"items":{"x":"zebra"}}'),
      seen('{"items": 5}', 200, '{"items":5}'),
    ],
    ['The list is empty', seen('[]', 200, '[]'), seen('undefined', 200, '[1]')],
    ['200 OK', seen('200', 200, ''), seen('5', 200, '5')],
    [
      '400: database is locked',
      seen('400', 400, 'The database is locked.'),
      seen('400', 400, 'Unknown zone'),
    ],
  ])('symptom: %s', (actual_output, same, other) => {
    const marks = marksOf({ actual_output, inputs: 'GET /a?page=2' });
    expect([otherSymptom(same, marks), otherSymptom(other, marks)]).toEqual([undefined, expect.any(String)]);
  });

  test.each([
    ['POST /a with name "Home"', seen('400', 400, '', { method: 'POST', url: '/a' }), 'input Home'],
    ['GET /a/4711', seen('404', 404, '', { url: '/a/4711' }), 'no earlier reply'],
    [
      `curl a.io/a -H 'Cookie: s=x'`,
      seen('401', 401, '', { url: '/a', headers: { cookie: 's=x' } }),
      'Log in first',
    ],
  ])('inputs: %s', (inputs, other, words) => expect(otherInputs(other, { inputs }, '')).toContain(words));
});

describe('redaction', () => {
  const shapeOf = (text) =>
    text
      .replace(/\p{Lu}/gu, 'A')
      .replace(/\p{Ll}/gu, 'a')
      .replace(/\d/g, '0');

  test.each([
    ['Mail Jane.Doe+tag@acme.io', 'Jane.Doe'],
    ['GET /users?email=jane.doe%40acme.io', 'jane.doe'],
    [`-H 'Authorization: Basic amFuZTpodW50ZXIy'`, 'amFuZTpodW50ZXIy'],
    [`-H 'Cookie: theme=dark; sid=9f8e7d6c5b4a'`, '9f8e7d6c5b4a'],
    [`-H 'X-Api-Key: Zq81hhTw02'`, 'Zq81hhTw02'],
    ['curl -u jane:hunter2 localhost', 'hunter2'],
    ['postgres://app:hunter2@db/shop', 'hunter2'],
    ['{"password": "correct horse"}', 'correct horse'],
    ['-d "{\\"password\\":\\"hunter2\\"}"', 'hunter2'],
    ['DB_PASSWORD=hunter2 and later hunter2 again', 'hunter2'],
    ['my password is hunter2.', 'hunter2'],
    ...[
      'SECRET_KEY_BASE=X',
      'DB_PASS=X',
      'STRIPE_KEY = X',
      'password:X',
      '**Password:** X',
      '<password>X</password>',
      'API key: X',
      '/a?sig=X',
      'curl -uadmin:X a.io',
      '^\\^"password^\\^":^\\^"X^\\^"',
    ].map((form) => [form.replace('X', 'hunter2'), 'hunter2']),
    ['{"dob":"1890-02-28"}', '1890'],
    [`key ghp_${'a1B2'.repeat(9)}`, 'a1B2a1B2'],
    ['eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJqYW5lIn0.c2lnbmF0dXJl', 'eyJzdWIiOiJqYW5lIn0'],
    ['-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKC\n-----END RSA PRIVATE KEY-----', 'MIIEowIBAAKC'],
    ['Card 4111 1111 1111 1111', '1111 1111'],
    ['Call +44 20 7946 0958', '7946 0958'],
    ['from 203.0.113.57', '113.57'],
    ['at f (C:\\Users\\jdoe\\app\\a.js:1:2) and /home/jdoe/app', 'jdoe'],
    ['{"lastName":"Müller"}', 'Müller'],
  ])('%s', (text, secret) => {
    const redacted = new Redactor().redact(text);
    expect(redacted).not.toContain(secret);
    expect(shapeOf(redacted)).toBe(shapeOf(text));
  });

  test('leaves alone what a bug hangs on', () => {
    const text = `GET /days?from=2026-03-08T02:30:00+05:30&at=1772937000000&id=0b9c6c0e-5f0a-4c59-9a57-3e1f4a2b7c11 on 127.0.0.1:3000,
Chrome/126.0.0.0, pkg@1.2.3, a@example.com, GET /home/feed, SyntaxError: Unexpected token: '<', the token is expired, {"name":"pear"},
{"error":"password is incorrect"}, JsonWebTokenError: token is malformed, {"password":"must be longer"}, ?pageToken=2&sort_key=due, logo@2x.png`;
    expect(new Redactor().redact(text)).toBe(text);
  });

  test('one value has one stand-in in any letter case, and two have two', () => {
    const part = fc.stringMatching(/^[a-z]{6,12}$/);
    fc.assert(
      fc.property(part, part, (one, other) => {
        fc.pre(one !== other);
        const [a, upper, b] = new Redactor()
          .redact(`${one}@acme.io ${one.toUpperCase()}@ACME.io ${other}@acme.io`)
          .split(' ');
        expect(upper.toLowerCase()).toBe(a);
        expect(new Set([a, upper, b, `${one}@acme.io`]).size).toBe(4);
      }),
      { seed: 7 },
    );
  });
});
