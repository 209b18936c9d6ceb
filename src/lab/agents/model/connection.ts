import type { Usage } from '../../../contract/model.ts';
import { toUsd, usdText } from '../../../contract/money.ts';
import { messageOf, runJob, type JobOptions, type Lab, type RunningJob } from '../../core/index.ts';
import { readJobSpend } from '../ledger/report.ts';
import { describeCallFailure, type CallFailure } from './call-failure.ts';
import { chat, reservationFor, type ChatReply } from './chat.ts';
import { findModel, type Model } from './model.ts';
import type { ChatRequest } from './request.ts';

interface Problem {
  code: CallFailure['code'] | 'usage' | 'cancelled';
  message: string;
}

export interface Connection {
  ok: boolean;
  model: string;
  job: string;
  reasons: Problem[];
  usage: Usage | null;
  /** The test's cost in the ledger, including any uncertain reservation. */
  usd: number;
}

const REQUEST: ChatRequest = {
  messages: [{ role: 'user', content: 'Call the tool `echo` with the text "ready". Write nothing else.' }],
  tools: [
    {
      name: 'echo',
      description: 'Prints a text.',
      parameters: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
    },
  ],
};

export const testReservation = (model: Model): number => reservationFor(model, REQUEST);

/** Makes one call through the ledger, as a lane would, and reports whatever would keep a lane from working. */
export async function testConnection(lab: Lab, name: string, options: JobOptions = {}): Promise<Connection> {
  const model = await findModel(lab, name);
  return runJob(lab, { kind: 'connection', subject: name }, options, async (job) => {
    const { reply, reasons } = await makeTestCall(job, model);
    const [spend] = await readJobSpend(lab, job.id);
    const usd = toUsd(spend ? spend.settled + spend.reserved : 0);
    return { ok: !reasons.length, model: name, job: job.id, reasons, usage: reply?.usage ?? null, usd };
  });
}

async function makeTestCall(
  job: RunningJob,
  model: Model,
): Promise<{ reply?: ChatReply; reasons: Problem[] }> {
  const jobCap = testReservation(model);
  job.note(`Calling ${model.id} at ${model.baseUrl} once. This costs ${usdText(jobCap)} at most.`);
  try {
    const account = { job: job.id, purpose: 'connection test', jobCap };
    const reply = await chat(job, model, account, REQUEST, job.signal, { retry: false });
    return { reply, reasons: findProblems(reply) };
  } catch (error) {
    const failure = describeCallFailure(error);
    if (failure) return { reasons: [{ code: failure.code, message: failure.message }] };
    if (job.signal.aborted) return { reasons: [{ code: 'cancelled', message: messageOf(error) }] };
    throw error;
  }
}

function findProblems({ message, usage, cutOff }: ChatReply): Problem[] {
  const problems: Problem[] = [];
  if (!message.toolCalls.some(({ name }) => name === 'echo')) {
    problems.push({
      code: 'tools',
      message: cutOff
        ? 'The reply reached the output limit before any tool call. Raise `max_output_tokens`.'
        : 'The reply did not call the tool that it was asked to, and agents work through tools. ' +
          "Choose a model with tool calling, and check that the server's chat template has it.",
    });
  }
  if (!usage) {
    problems.push({
      code: 'usage',
      message:
        'The reply did not say how many tokens it used, so every call would count at its worst case ' +
        'and stay uncertain in the ledger. Turn on usage reporting in the server or its proxy.',
    });
  }
  return problems;
}
