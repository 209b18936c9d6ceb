import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { toMicros } from '../../src/contract/money.ts';
import type { ModelSettings } from '../../src/contract/settings.ts';
import { CapReached, Overrun } from '../../src/lab/agents/ledger/caps.ts';
import { readLedgerEntries } from '../../src/lab/agents/ledger/report.ts';
import { chat, type ChatReply } from '../../src/lab/agents/model/chat.ts';
import { testConnection } from '../../src/lab/agents/model/connection.ts';
import { worstCaseMicros } from '../../src/lab/agents/model/cost.ts';
import { ContextOverflow, ProviderFault } from '../../src/lab/agents/model/faults.ts';
import { supplyKeys } from '../../src/lab/agents/model/keys.ts';
import { findModel, withDefaults } from '../../src/lab/agents/model/model.ts';
import type { ChatRequest } from '../../src/lab/agents/model/request.ts';
import { openLab, type OpenLab } from '../../src/lab/api/lab.ts';
import { runJob } from '../../src/lab/core/job/job.ts';
import { Stopped } from '../../src/lab/core/job/stop.ts';
import { addModel, readSettings, settingsFile } from '../../src/lab/core/settings/settings.ts';
import { readEntries } from '../../src/lab/core/store/journal.ts';
import { InputError } from '../../src/lab/core/util/errors.ts';
import { codes, tempDir, workspace } from '../support/cli.ts';
import { inTurn, startProvider, type Script, type Step } from '../support/provider.ts';

// Pauses are recorded, and not waited for.
const pauses = vi.hoisted((): number[] => []);
vi.mock('node:timers/promises', async (original) => {
  const real = await original<typeof import('node:timers/promises')>();
  const setTimeout: typeof real.setTimeout = (ms = 0, value, options) => {
    pauses.push(ms);
    return real.setTimeout(0, value, options);
  };
  return { ...real, setTimeout };
});

const KEY = 'sk-test-0123456789/abcdef';
const HELLO: ChatRequest = { messages: [{ role: 'user', content: 'Hello' }] };
const OK: Step = { content: 'Hi' };
const ECHO: Step = { calls: [['echo', { text: 'ready' }]] };
const never = new AbortController().signal;
const refusal = (status: number, message: string, code?: string): Step => ({
  status,
  body: { error: { message, code } },
});

let lab: OpenLab;
beforeAll(async () => void (lab = await openLab(tempDir())));
afterAll(() => lab.close());
afterEach(() => void vi.unstubAllEnvs());

/** Starts a provider, and names it `m` in the settings. By default a reply costs 140 micro-dollars. */
async function provide(script: Script, settings: Partial<ModelSettings> = {}, home = lab.dir) {
  const provider = await startProvider(script);
  onTestFinished(provider.close);
  const m = { base_url: provider.url, model: 'id', usd_per_million: { input: 1, output: 2 }, ...settings };
  writeFileSync(join(home, 'settings.yaml'), stringify({ version: 1, models: { m } }));
  return provider;
}

/** One `chat` with `m` in a job of its own, and all that it left. */
async function ask({ request = HELLO, jobCap = 1e6, signal = never } = {}) {
  const model = await findModel(lab, 'm');
  const outcome: { reply?: ChatReply; error?: unknown } = {};
  pauses.length = 0;
  const id = await runJob(lab, { kind: 'race', subject: 'x' }, { signal }, async (job) => {
    await chat(job, model, { job: job.id, purpose: 'test', jobCap }, request, job.signal).then(
      (reply) => (outcome.reply = reply),
      (error) => (outcome.error = error),
    );
    return job.id;
  });
  const entries = await readLedgerEntries(lab, { job: id });
  const ledger = entries.map(({ state, usd, reservationUsd }) =>
    state === 'uncertain' && usd === reservationUsd ? state : `${state} ${toMicros(usd)}`,
  );
  const notes = (await readEntries(lab, id)).flatMap((entry) => (entry.type === 'note' ? entry.text : []));
  return { ...outcome, entries, ledger, notes };
}

describe('a call', () => {
  test('is reserved before it is sent, carries an output limit, and settles at its usage', async () => {
    let during: unknown;
    const { requests } = await provide(async () => {
      during = (await readLedgerEntries(lab)).at(-1)?.state;
      return OK;
    });
    const { reply, ledger, entries } = await ask();
    expect(requests).toEqual([{ model: 'id', ...HELLO, max_tokens: 8192 }]);
    expect([during, ledger]).toEqual(['open', ['settled 140']]);
    expect(reply).toMatchObject({ message: { content: 'Hi' }, micros: 140, entry: entries[0]?.id });
    expect(toMicros(entries[0]!.reservationUsd)).toBeGreaterThan(2 * 8192);
  });

  test('is not made on a budget of 0', async () => {
    const { requests } = await provide(inTurn(OK));
    const { error, ledger } = await ask({ jobCap: 0 });
    expect([error, ledger, requests]).toEqual([expect.any(CapReached), [], []]);
  });

  test('to a model with no price is refused', async () => {
    const { requests } = await provide(inTurn(OK), { usd_per_million: undefined });
    await expect(ask()).rejects.toThrow(/has no price.*settings\.yaml.*usd_per_million/);
    expect(requests).toEqual([]);
  });

  test('to a model priced at 0 needs no budget', async () => {
    await provide(inTurn(OK), { usd_per_million: { input: 0, output: 0 } });
    expect(await ask({ jobCap: 0 })).toMatchObject({
      ledger: ['settled 0'],
      reply: { usage: { input: 100, output: 20 } },
    });
  });

  test('that uses more than its reservation is recorded in full', async () => {
    await provide(inTurn({ ...OK, usage: { prompt_tokens: 100, completion_tokens: 1e6 } }));
    expect(await ask()).toMatchObject({ error: expect.any(Overrun), ledger: ['settled 2000100'] });
  });

  test('never reserves more than the worst case of its model: a longer prompt is not sent', async () => {
    const { requests } = await provide(inTurn(OK), { context_tokens: 1000 });
    const of = (bytes: number) =>
      ask({ request: { messages: [{ role: 'user', content: 'x'.repeat(bytes) }] } });
    const most = worstCaseMicros(await findModel(lab, 'm'));
    expect(toMicros((await of(3900)).entries[0]!.reservationUsd)).toBeLessThanOrEqual(most);
    expect(await of(4000)).toMatchObject({ error: expect.any(ContextOverflow), ledger: [] });
    expect(requests).toHaveLength(1);
  });

  test('with cut-off arguments is charged, and does not spoil the next request', async () => {
    const { requests } = await provide(inTurn({ calls: [['no such', '{"command": "l']], finish: 'length' }));
    const { reply, ledger } = await ask();
    expect([ledger, reply]).toMatchObject([
      ['settled 140'],
      { cutOff: true, message: { toolCalls: [{ name: 'no such', arguments: '{"command": "l' }] } },
    ]);
    const { id } = reply!.message.toolCalls[0]!;
    await ask({ request: { messages: [reply!.message, { role: 'tool', callId: id, content: '😀'[0]! }] } });
    expect(requests[1]?.messages).toMatchObject([
      { tool_calls: [{ id, function: { name: 'no_such', arguments: '{}' } }] },
      { tool_call_id: id, content: '\ufffd' },
    ]);
  });

  test('reads calls with no id and arguments as an object, and sends the reasoning back', async () => {
    const call = { function: { name: 'bash', arguments: { command: 'ls' } } };
    const message = { content: null, reasoning_content: 'Hm', tool_calls: [call, call] };
    const { requests } = await provide(inTurn({ status: 200, body: { choices: [{ message }] } }));
    const first = (await ask()).reply!.message;
    expect(first).toMatchObject({ reasoning: 'Hm', toolCalls: [{ arguments: '{"command":"ls"}' }, {}] });
    expect(new Set(['', ...first.toolCalls.map(({ id }) => id)]).size).toBe(3);
    await ask({ request: { messages: [first] } });
    expect(requests[1]?.messages).toMatchObject([{ reasoning_content: 'Hm' }]);
  });
});

describe('usage', () => {
  const usd_per_million = { input: 1, output: 10, cached_input: 0.1, cache_write: 2 };
  const base = { prompt_tokens: 1000, completion_tokens: 100 };
  const thought = (reasoning_tokens: number) => ({ completion_tokens_details: { reasoning_tokens } });

  test.each([
    ['null details', { prompt_tokens_details: null, completion_tokens_details: null }, 2000, {}],
    ['cache reads', { prompt_tokens_details: { cached_tokens: 800 } }, 1280, { cachedInput: 800 }],
    ['cache writes', { prompt_tokens_details: { cache_write_tokens: 500 } }, 2500, {}],
    ['reasoning within the completion', { ...thought(60), total_tokens: 1100 }, 2000, { reasoning: 60 }],
    ['reasoning beside it', { ...thought(60), total_tokens: 1160 }, 2600, { output: 160 }],
    ['more reasoning than completion', thought(300), 5000, { output: 400 }],
    ['a `cost` in an unknown unit', { cost: 5 }, 2000, {}],
  ])('with %s', async (_, more, micros, usage) => {
    await provide(inTurn({ ...OK, usage: { ...base, ...more } }), { usd_per_million });
    expect(await ask()).toMatchObject({
      ledger: [`settled ${micros}`],
      entries: [{ usage: { input: 1000, output: 100, ...usage } }],
    });
  });

  test('cached tokens with no price of their own cost as input does', async () => {
    await provide(inTurn({ ...OK, usage: { ...base, prompt_tokens_details: { cached_tokens: 800 } } }));
    expect((await ask()).ledger).toEqual(['settled 1200']);
  });

  test.each([
    [{ cost: 0.003, cost_details: { upstream_inference_cost: 0.003 } }, 3000],
    [{ cost: 0.0001 }, 2000],
    [{ cost: 0.0001, is_byok: true, cost_details: { upstream_inference_cost: 0.002 } }, 2100],
  ])("OpenRouter's %j counts if it is above the prices", async (more, micros) => {
    vi.stubEnv('OPENROUTER_API_KEY', KEY);
    await provide(inTurn({ ...OK, usage: { ...base, ...more } }), { preset: 'openrouter', usd_per_million });
    expect((await ask()).ledger).toEqual([`settled ${micros}`]);
  });

  test.each([
    [null],
    [{}],
    [{ prompt_tokens: 0, completion_tokens: 0 }],
    [{ prompt_tokens: 100, completion_tokens: 0 }],
    [{ prompt_tokens: 100, completion_tokens: -5 }],
    [{ ...base, prompt_tokens_details: { cached_tokens: 1001 } }],
  ])('%j is never counted as zero, and the reply is still used', async (usage) => {
    const { requests } = await provide(inTurn({ ...OK, usage }));
    const { reply, ledger, entries, notes } = await ask();
    expect([ledger, requests.length, notes]).toEqual([['uncertain'], 1, [expect.stringContaining('worst')]]);
    expect(reply).toMatchObject({ message: { content: 'Hi' }, micros: toMicros(entries[0]!.usd) });
  });
});

describe('provider faults', () => {
  test.each<[string, Step]>([
    ['a lost reply', { fault: 'drop' }],
    ['a cut reply', { fault: 'cut' }],
    ['half of the JSON', { status: 200, body: '{"choices": [' }],
    ['a 500', { status: 500 }],
    ["a gateway's page", { status: 502, body: '<html>Bad Gateway</html>' }],
    ['a 408', { status: 408 }],
    ['an error under status 200', { status: 200, body: { error: { code: 502, message: 'Upstream' } } }],
  ])('%s is uncertain, and its retry is a new entry that the journal tells of', async (_, fault) => {
    const { requests } = await provide(inTurn(fault, OK));
    expect(await ask()).toMatchObject({
      ledger: ['uncertain', 'settled 140'],
      notes: [expect.stringMatching(/^The provider of m .* Trying again in/)],
      reply: { micros: 140 },
    });
    expect(requests).toHaveLength(2);
  });

  test('a failure that comes with usage is charged at that usage', async () => {
    await provide(inTurn({ finish: 'error' }, OK));
    expect((await ask()).ledger).toEqual(['settled 140', 'settled 140']);
  });

  test('a lasting 5xx ends after four requests, with none that the client made by itself', async () => {
    const { requests } = await provide(inTurn({ status: 503, headers: { 'x-should-retry': 'true' } }));
    const { error, ledger } = await ask();
    expect([ledger, requests.length]).toEqual([Array(4).fill('uncertain'), 4]);
    expect(error).toBeInstanceOf(ProviderFault);
    expect(error).toMatchObject({ kind: 'server', message: expect.stringContaining('on its side') });
  });

  test('retries stop when uncertain entries fill the budget', async () => {
    const { requests } = await provide(inTurn({ status: 500 }));
    const { error, ledger } = await ask({ jobCap: 40_000 });
    expect([error, ledger, requests.length]).toEqual([expect.any(CapReached), ['uncertain', 'uncertain'], 2]);
  });

  test('a 429 settles at zero, and each pause is twice the last', async () => {
    const { requests } = await provide(inTurn({ status: 429 }));
    expect(await ask()).toMatchObject({ error: { kind: 'rate' }, ledger: Array(7).fill('settled 0') });
    expect(requests).toHaveLength(7);
    expect(pauses.map((ms) => Math.floor(Math.log2(ms / 1000)))).toEqual([0, 1, 2, 3, 4, 5]);
  });

  test('Retry-After is obeyed, but cannot stop the back-off or hold a lane for an hour', async () => {
    const after = (seconds: string): Step => ({ status: 429, headers: { 'retry-after': seconds } });
    await provide(inTurn(after('20'), after('0'), after('0'), after('3600'), OK));
    expect(await ask()).toMatchObject({ error: { kind: 'rate' }, ledger: Array(4).fill('settled 0') });
    expect(pauses).toEqual([20_000, 500, 1000]);
  });

  test.each<[string, Step]>([
    ['key', refusal(401, 'Incorrect API key provided')],
    ['credit', refusal(402, 'Insufficient credits')],
    ['credit', refusal(429, 'You exceeded your current quota', 'insufficient_quota')],
    ['model', refusal(404, 'The model `id` does not exist')],
    ['tools', refusal(400, 'library/id does not support tools')],
    ['request', { status: 422, body: { detail: [{ msg: 'Extra inputs are not permitted' }] } }],
    ['address', { status: 404, body: 'Not Found' }],
    ['address', { status: 307, headers: { location: '/v1/chat/completions' } }],
  ])('a refusal over the %s is free and final', async (kind, step) => {
    const { requests } = await provide(inTurn(step, OK));
    expect(await ask()).toMatchObject({ error: { kind }, ledger: ['settled 0'] });
    expect(requests).toHaveLength(1);
  });

  test.each([
    "This model's maximum context length is 8192 tokens",
    'request (9000 tokens) exceeds the available context size (8192 tokens), try increasing it',
  ])('"%s" asks for a shorter prompt', async (message) => {
    await provide(inTurn(refusal(400, message)));
    expect(await ask()).toMatchObject({ error: expect.any(ContextOverflow), ledger: ['settled 0'] });
  });

  test('a call that outlasts `timeout_seconds` is uncertain', async () => {
    await provide(() => (vi.advanceTimersByTime(30_000), { fault: 'hang' }), { timeout_seconds: 30 });
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const { job, reasons } = await testConnection(lab, 'm');
    expect(reasons).toEqual([{ code: 'server', message: expect.stringContaining('no reply within 30 s') }]);
    expect(await readLedgerEntries(lab, { job })).toMatchObject([{ state: 'uncertain' }]);
  });

  test('a call that is cancelled once sent is uncertain, and is not retried', async () => {
    const stop = new AbortController();
    const { requests } = await provide(() => (stop.abort(), { fault: 'hang' }));
    expect(await ask(stop)).toMatchObject({ error: expect.any(Stopped), ledger: ['uncertain'] });
    expect(await ask(stop)).toMatchObject({ error: expect.any(Stopped), ledger: [] });
    expect(requests).toHaveLength(1);
  });

  test('a server that has stopped costs nothing', async () => {
    await (await provide(inTurn(OK))).close();
    expect(await ask()).toMatchObject({ error: { kind: 'address' }, ledger: Array(4).fill('settled 0') });
  });
});

describe('keys', () => {
  const filesWith = (text: string, home: string) =>
    readdirSync(home, { recursive: true, encoding: 'utf8' }).filter(
      (name) => statSync(join(home, name)).isFile() && readFileSync(join(home, name)).includes(text),
    );

  test('a key that the provider echoes reaches no reply and no file', async () => {
    vi.stubEnv('M_KEY', KEY);
    const { headers } = await provide(
      inTurn(
        refusal(500, `Bad header: Bearer ${KEY}`),
        { status: 502, body: `${'x'.repeat(280)} ${KEY}` },
        { status: 503, body: `?key=${encodeURIComponent(KEY)} ${KEY.replace('/', '\\/')}` },
        { content: `Yours is ${KEY}`, calls: [['bash', { command: `echo ${KEY}` }]] },
      ),
      { api_key_env: 'M_KEY' },
    );
    const result = await ask();
    expect(headers.map(({ authorization }) => authorization)).toEqual(Array(4).fill(`Bearer ${KEY}`));
    expect(result.reply?.message.content).toBe('Yours is [key]');
    expect(JSON.stringify(result)).not.toContain('sk-test');
    expect(filesWith('Bearer [key]', lab.dir)).not.toEqual([]);
    expect(filesWith('sk-test', lab.dir)).toEqual([]);
  });

  test('nor the output of `models test`', async () => {
    const { home, run } = workspace();
    await provide(inTurn(refusal(401, `Incorrect API key: ${KEY}`)), { api_key_env: 'M_KEY' }, home);
    const result = await run(['models', 'test', 'm'], { env: { M_KEY: KEY, OPENAI_LOG: 'debug' } });
    expect([result.code, codes(result)]).toEqual([3, ['key']]);
    expect(result.stdout).toContain('Check the key in M_KEY');
    expect(result.stdout + result.stderr).not.toContain('sk-test');
    expect(filesWith('sk-test', home)).toEqual([]);
  });

  test("OpenAI's variables are not sent to another provider", async () => {
    for (const name of ['API_KEY', 'ORG_ID', 'PROJECT_ID']) vi.stubEnv(`OPENAI_${name}`, KEY);
    const { headers } = await provide(inTurn(OK));
    expect((await ask()).ledger).toEqual(['settled 140']);
    expect(JSON.stringify(headers)).not.toContain(KEY);
  });

  test('a key comes from the environment, then the key store, and a bad one is named', async () => {
    const { headers } = await provide(inTurn(OK), { api_key_env: 'M_KEY' });
    await expect(ask()).rejects.toThrow('M_KEY, which is not set');
    supplyKeys((name) => `stored-${name}`);
    onTestFinished(() => supplyKeys(() => undefined));
    await ask();
    vi.stubEnv('M_KEY', `${KEY}\r\n`);
    await ask();
    vi.stubEnv('M_KEY', `Bearer ${KEY}`);
    await expect(ask()).rejects.toThrow('Set it to the key alone');
    expect(headers.map((each) => each.authorization)).toEqual(['Bearer stored-M_KEY', `Bearer ${KEY}`]);
  });
});

describe('settings.yaml', () => {
  const withLine = (line: string) => `version: 1\nmodels:\n  m:\n    preset: vllm\n    model: id\n${line}\n`;

  test('presets fill in the address, the key and the limit field', () => {
    const of = (settings: Omit<ModelSettings, 'model'>) => {
      const { baseUrl, keyVariable, limitField } = withDefaults('m', { model: 'id', ...settings });
      return [baseUrl, keyVariable, limitField];
    };
    const openai = 'https://api.openai.com/v1';
    expect(of({ preset: 'openai' })).toEqual([openai, 'OPENAI_API_KEY', 'max_completion_tokens']);
    expect(of({ base_url: `${openai}/chat/completions/` })).toEqual([
      openai,
      undefined,
      'max_completion_tokens',
    ]);
    expect(of({ preset: 'ollama' })).toEqual(['http://127.0.0.1:11434/v1', undefined, 'max_tokens']);
  });

  test("a preset's key goes to the preset's own server alone", () => {
    const keyOf = (base_url: string, api_key_env?: string) =>
      withDefaults('m', { model: 'id', preset: 'openai', base_url, api_key_env }).keyVariable;
    expect(keyOf('https://api.openai.com/v2/')).toBe('OPENAI_API_KEY');
    for (const other of [
      'http://127.0.0.1:8080/v1',
      'http://api.openai.com/v1',
      'https://api.openai.com.test/v1',
    ])
      expect(keyOf(other)).toBeUndefined();
    expect(keyOf('http://127.0.0.1:8080/v1', 'OPENAI_API_KEY')).toBe('OPENAI_API_KEY');
  });

  test('the limit is sent in the one field that the model takes', async () => {
    const settings = { output_limit_field: 'max_completion_tokens', max_output_tokens: 50 } as const;
    const { requests } = await provide(inTurn(OK), settings);
    await ask();
    expect(requests).toEqual([{ model: 'id', ...HELLO, max_completion_tokens: 50 }]);
  });

  test.each([
    ['\tcontext_tokens: 9000', 'Indent with spaces'],
    ['    max_tokens: 100', 'Check its spelling'],
    ['    usd_per_million: { input: 0.10 }', 'output` is missing'],
    ['    usd_per_million: { input: -1, output: 1 }', 'must be at least 0'],
    ['    usd_per_million: { input: $0.10, output: 1 }', 'must be a number'],
    ['    usd_per_million: { input: 0,10, output: 0,40 }', '`0,10` has a comma'],
    ['    usd_per_million: { input: 0,5, output: 0,5 }', '`0,5` has a comma'],
    ['    base_url: localhost:8080', 'must be an address such as'],
    [`    base_url: http://127.0.0.1/v1?key=${KEY}`, 'environment variable'],
    [`    api_key: ${KEY}`, 'keys are never kept in this file'],
    [`    api_key_env: ${KEY}`, 'never the key itself'],
    [`    output_limit_field: ${KEY}`, 'Set it to max_tokens or'],
  ])('%j is refused with its line and a remedy', async (line, remedy) => {
    writeFileSync(settingsFile(lab), withLine(line));
    const error = await readSettings(lab).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(`${settingsFile(lab)}:6: `);
    expect(error.message).toContain(remedy);
    expect(error.message).not.toContain('sk-test');
  });

  test('a malformed file exits with 2', async () => {
    const { home, run } = workspace();
    writeFileSync(join(home, 'settings.yaml'), withLine('    context_tokens: 32k'));
    const error = `${join(home, 'settings.yaml')}:6: \`models.m.context_tokens\` must be a number.`;
    expect(await run(['models'])).toMatchObject({ code: 2, json: { error }, stderr: `error: ${error}\n` });
  });

  const added = { preset: 'vllm', model: '1.10', usd_per_million: { input: 0.1, output: 0 } } as const;

  test.each([
    ['only a comment', '# mine'],
    ['an empty `models`', 'version: 1\nmodels: # mine\n'],
    ['`models: {}`', 'version: 1\nmodels: {} # mine\n'],
    ['a BOM and CRLF', `\ufeff${withLine('    context_tokens: 9000 # mine').replaceAll('\n', '\r\n')}`],
  ])('adding to a file with %s keeps its comments and its mode', async (_, text) => {
    const file = settingsFile(lab);
    writeFileSync(file, text);
    chmodSync(file, 0o600);
    const before = await readSettings(lab);
    await Promise.all(['a', 'b'].map((name) => addModel(lab, name, added, never)));
    expect((await readSettings(lab)).models).toEqual({ ...before.models, a: added, b: added });
    expect(readFileSync(file, 'utf8')).toContain('# mine');
    expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  test.each([
    ['m', {}, 'already has a model named m'],
    ['a b', {}, 'only letters'],
    ['a', { api_key_env: KEY }, 'never the key itself'],
    ['a', { max_output_tokens: 40_000 }, 'no room for a prompt'],
  ])('adding %j with %j is refused, and changes nothing', async (name, more, why) => {
    writeFileSync(settingsFile(lab), withLine(''));
    await expect(addModel(lab, name, { ...added, ...more }, never)).rejects.toThrow(why);
    expect(readFileSync(settingsFile(lab), 'utf8')).toBe(withLine(''));
  });

  test('an unknown name is answered with the known ones', async () => {
    writeFileSync(settingsFile(lab), withLine(''));
    await expect(findModel(lab, 'constructor')).rejects.toThrow(/no model named constructor: .* has m\./);
  });
});

describe('bugwalk models', () => {
  test('adds, lists and tests a model', async () => {
    const { run, start } = workspace();
    const provider = await startProvider(inTurn(ECHO));
    onTestFinished(provider.close);
    expect((await start(['models']).done).stdout).toMatch(/No model has been added[^]*bugwalk models add/);

    const flags = `--base-url ${provider.url} --model id --api-key-env M_KEY --input 1 --output 2.5`;
    const { code, json } = await run(['models', 'add', 'small', ...flags.split(' ')]);
    expect([code, json.model]).toMatchObject([0, { name: 'small', baseUrl: provider.url, keyMissing: true }]);
    expect((await start(['models']).done).stdout).toContain(
      `small  id     ${provider.url}  $1.00 in, $2.50 out  M_KEY (not set)`,
    );

    expect(await start(['models', 'test', 'small'], { env: { M_KEY: KEY } }).done).toMatchObject({
      code: 0,
      stdout: 'small answers, calls tools and reports its usage. The test cost $0.00015.\n',
      stderr: expect.stringMatching(/This costs \$[\d.]+ at most/),
    });
    expect(provider.requests).toMatchObject([{ tools: [{ function: { name: 'echo' } }] }]);
  });

  test.each<[string, Step, string]>([
    ['tools', OK, 'did not call the tool'],
    ['tools', { ...OK, finish: 'length' }, 'Raise `max_output_tokens`'],
    ['usage', { ...ECHO, usage: null }, 'did not say how many tokens'],
    ['rate', { status: 429 }, 'Try again later'],
    ['address', { status: 200, body: '<!doctype html>' }, '`base_url`'],
    ['overrun', { ...ECHO, usage: { prompt_tokens: 1e6, completion_tokens: 1 } }, 'recorded in full'],
  ])('the test names a problem with the %s, from one request', async (code, step, advice) => {
    const { requests } = await provide(inTurn(step));
    expect(await testConnection(lab, 'm')).toMatchObject({
      ok: false,
      reasons: [{ code, message: expect.stringContaining(advice) }],
    });
    expect(requests).toHaveLength(1);
  });
});
