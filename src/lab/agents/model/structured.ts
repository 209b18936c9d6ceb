// Asks a model one question, and checks its answer with code.
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import type { ModelBudget } from '../../../contract/evidence.ts';
import type { AssistantMessage, ChatMessage } from '../../../contract/model.ts';
import { toMicros } from '../../../contract/money.ts';
import { MachineError, packagePath, type RunningJob } from '../../core/index.ts';
import { failJobOnCallFailure } from './call-failure.ts';
import { chat } from './chat.ts';
import type { Model } from './model.ts';

export const prompt = (name: string): string =>
  readFileSync(packagePath('resources', 'prompts', `${name}.md`), 'utf8').trim();

/** A job that pays for calls, and its budget in micro-dollars. */
export interface Payer {
  job: RunningJob;
  cap: number;
}

export const createPayer = (job: RunningJob, { budgetUsd = 1 }: ModelBudget): Payer => ({
  job,
  cap: toMicros(budgetUsd),
});

export interface StructuredQuestion<T> {
  /** Names the prompt's file in resources/prompts, and the call's entries in the ledger. */
  purpose: string;
  /** Sent as JSON, so that no text in it can pass for a part of the prompt. */
  data: object;
  schema: z.ZodType<T>;
  /** Returns what is wrong with an answer, in sentences that are sent to the model. */
  check: (answer: T) => string[] | Promise<string[]>;
}

/** The model's answer failed its checks, and so did its one corrected answer. */
export class UnusableAnswer extends MachineError {
  constructor(
    model: Model,
    readonly faults: string[],
  ) {
    super(
      [`The answer of ${model.name} failed its checks twice. Try again, or another model.`, ...faults].join(
        '\n- ',
      ),
    );
  }
}

/** Returns how many characters of data fit beside the prompt, a first answer and its correction. */
export const dataBudget = ({ contextTokens, maxOutputTokens }: Model): number =>
  Math.min(40_000, contextTokens - maxOutputTokens);

/** Asks the question and checks the answer. The model gets one chance to correct it. */
export async function askFor<T>(
  { job, cap }: Payer,
  model: Model,
  question: StructuredQuestion<T>,
): Promise<T> {
  const { purpose, data, schema, check } = question;
  const { properties, required = [] } = z.toJSONSchema(schema, { io: 'input' });
  const parameters = { type: 'object', properties, required };
  const tools = [{ name: 'answer', description: 'Hands in the whole answer.', parameters }];
  const messages: ChatMessage[] = [
    { role: 'system', content: `${prompt(purpose)}\n\n${prompt('structured')}` },
    { role: 'user', content: JSON.stringify(data) },
  ];

  for (let isRepair = false; ; isRepair = true) {
    job.note(`Asking ${model.name}${isRepair ? ' to repair its answer' : ` (${purpose})`}.`);
    const account = { job: job.id, resumedJobs: job.resumedJobs, purpose, jobCap: cap };
    const { message, cutOff } = await chat(job, model, account, { messages, tools }, job.signal).catch(
      failJobOnCallFailure,
    );
    const json = extractJson(message);
    const parsed = schema.safeParse(json);
    const faults = parsed.success
      ? await check(parsed.data)
      : json === undefined
        ? [cutOff ? 'The answer was cut off at the output limit.' : 'The answer is not valid JSON.']
        : parsed.error.issues.slice(0, 10).map(({ path, message }) => `\`${path.join('.')}\`: ${message}`);
    if (parsed.success && !faults.length) return parsed.data;
    if (isRepair) throw new UnusableAnswer(model, faults);

    const content = ['Call `answer` once more, with all of this put right:', ...faults].join('\n- ');
    const replies = message.toolCalls.map(({ id }): ChatMessage => ({ role: 'tool', callId: id, content }));
    messages.push(message, ...(replies.length ? replies : [{ role: 'user' as const, content }]));
  }
}

/** Small models often write the JSON as text, in a fence, in place of calling the tool. */
function extractJson({ toolCalls, content }: AssistantMessage): unknown {
  const text = toolCalls[0]?.arguments ?? content.slice(content.indexOf('{'), content.lastIndexOf('}') + 1);
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
