// The gateway's answers, as OpenAI's own client reads them. test/evaluate.test.ts runs it in a container.
import OpenAI from 'openai';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { readTranscript } from '../../src/lab/agents/agent/atif.ts';
import { createAgentNamer } from '../../src/lab/agents/agent/journal.ts';
import { Gateway } from '../../src/lab/agents/gateway/gateway.ts';
import { CapReached } from '../../src/lab/agents/ledger/caps.ts';
import { readLedger } from '../../src/lab/agents/ledger/report.ts';
import { findModel } from '../../src/lab/agents/model/model.ts';
import { openLab } from '../../src/lab/api/lab.ts';
import { runJob } from '../../src/lab/core/job/job.ts';
import { tempDir } from '../support/cli.ts';
import { writeFiles } from '../support/fixtures.ts';
import { inTurn, startProvider } from '../support/provider.ts';

const HELLO = { model: 'a-dearer-one', messages: [{ role: 'user', content: 'Hello' }] };

async function throughGateway(script, work, jobCap = 1e6) {
  const provider = await startProvider(script);
  onTestFinished(provider.close);
  const models = {
    small: {
      model: 'small-1',
      base_url: provider.url,
      usd_per_million: { input: 1, output: 2 },
      max_output_tokens: 500,
    },
  };
  const lab = await openLab(writeFiles(tempDir(), { 'settings.yaml': stringify({ version: 1, models }) }));
  onTestFinished(() => lab.close());
  const job = await runJob(lab, { kind: 'evaluate', subject: 'test' }, {}, async (job) => {
    const account = { job: job.id, lane: 'lane', purpose: 'solver', jobCap };
    const model = await findModel(lab, 'small');
    const gateway = new Gateway({
      job,
      model,
      account,
      role: 'solver',
      nameFor: createAgentNamer(),
      beforeStep() {},
    });
    async function fetch(url, { method, body = '' }) {
      const answer = await gateway.answer({ method, url: new URL(url).pathname, body }, job.signal);
      return new Response(answer.body, { status: answer.status, headers: { 'content-type': answer.type } });
    }
    await work(
      new OpenAI({ apiKey: 'none', baseURL: 'http://gateway.invalid/v1', fetch, maxRetries: 0 }),
      gateway,
    );
    return job.id;
  });
  return { provider, ledger: await readLedger(lab), transcript: () => readTranscript(lab, job) };
}

test('meters a conversation, streamed or not, on the model that the user chose', async () => {
  const script = inTurn({ calls: [['bash', { command: 'ls' }]] }, { content: 'Done.' });
  const { provider, ledger, transcript } = await throughGateway(script, async (client) => {
    expect((await client.models.list()).data).toMatchObject([{ id: 'small-1' }]);
    const tools = [{ type: 'function', function: { name: 'bash' } }];
    const { message } = (
      await client.chat.completions.stream({ ...HELLO, tools, n: 1, max_tokens: 9999 }).finalChatCompletion()
    ).choices[0];
    const [call] = message.tool_calls;
    expect(call.function).toMatchObject({ name: 'bash', arguments: '{"command":"ls"}' });
    const messages = [...HELLO.messages, message, { role: 'tool', tool_call_id: call.id, content: 'src' }];
    const reply = await client.chat.completions.create({
      ...HELLO,
      messages,
      n: 50,
      temperature: 0,
      service_tier: 'priority',
    });
    expect(reply).toMatchObject({
      choices: [{ message: { content: 'Done.' } }],
      usage: { total_tokens: 120 },
    });
  });
  expect(
    provider.requests.map((body) => [body.model, body.max_tokens ?? body.max_completion_tokens]),
  ).toEqual(Array(2).fill(['small-1', 500]));
  expect(provider.requests[1].temperature).toBe(0);
  expect(Object.keys(provider.requests[1]).filter((key) => ['n', 'service_tier'].includes(key))).toEqual([]);
  expect(ledger).toMatchObject({ settledUsd: 0.00028, reservedUsd: 0 });
  expect((await transcript()).steps).toMatchObject([
    { source: 'user', message: 'Hello' },
    { source: 'agent', observation: { results: [{ content: 'src' }] } },
    { source: 'agent', message: 'Done.' },
  ]);
});

test('passes on nothing by which the provider would reach the network, and no call over the budget', async () => {
  const image = { type: 'image_url', image_url: { url: 'http://example.invalid/fix.png' } };
  async function work(client, gateway) {
    const ask = (changes) => client.chat.completions.create({ ...HELLO, ...changes });
    await expect(ask({ messages: [{ role: 'user', content: [image] }] })).rejects.toThrow('takes only text');
    await expect(ask({ tools: [{ type: 'web_search' }] })).rejects.toThrow("only the agent's own functions");
    await expect(client.responses.create({ model: 'x', input: 'Hello' })).rejects.toThrow(
      "only OpenAI's chat completions",
    );
    const request = { method: 'POST', url: '/v1/chat/completions', body: JSON.stringify(HELLO) };
    await expect(gateway.answer(request, new AbortController().signal)).rejects.toThrow(CapReached);
  }
  expect((await throughGateway(inTurn({ content: 'Hi' }), work, 10)).provider.requests).toEqual([]);
});
