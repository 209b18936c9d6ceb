// The trials of a Harbor job, as attempts for the lab to grade again.
import { z } from 'zod';
import type { ChatMessage } from '../../../contract/model.ts';
import { plural } from '../../core/index.ts';
import { readHarborJob, type HarborTrial } from '../../proof/index.ts';
import type { ImportedAttempt } from './records.ts';

export async function readTrials(dir: string, warn: (text: string) => void): Promise<ImportedAttempt[]> {
  const { trials, unfinished, faults } = await readHarborJob(dir);
  for (const fault of faults) warn(`Left out of ${dir}: ${fault}`);
  if (unfinished.length)
    warn(`Left out of ${dir}: ${plural(unfinished.length, 'trial')} with no result yet.`);
  return trials.map((trial) => {
    const { exception, patch, model, agent } = trial;
    for (const warning of trial.warnings) warn(warning);
    const said = exception ? `Harbor reports ${exception.type}: ${exception.message}` : '';
    const isCutShort = exception?.infrastructure && !exception.inVerifier;
    return {
      task: trial.task,
      solver: model ? `${agent}:${model}` : agent,
      from: `Harbor's trial ${trial.trial}`,
      patch: isCutShort ? undefined : patch,
      message: said || (patch ? '' : 'Harbor collected no patch.'),
      ...{ ms: trial.agentMs, usd: trial.costUsd, reward: trial.reward },
      transcript: trial.trajectory && { model: model ?? agent, messages: toChatMessages(trial.trajectory) },
    };
  });
}

const ContentPart = z.object({ text: z.string().catch('[not text]') });
const content = z
  .union([z.string(), z.array(ContentPart).transform((parts) => parts.map(({ text }) => text).join('\n'))])
  .catch('');

/** Agents fill in ATIF differently, and a transcript is only displayed, so fields that do not fit are dropped. */
const AtifStep = z.object({
  source: z.enum(['system', 'user', 'agent']).catch('user'),
  message: content,
  reasoning_content: z.string().optional().catch(undefined),
  tool_calls: z
    .array(z.object({ tool_call_id: z.string(), function_name: z.string(), arguments: z.unknown() }))
    .catch([]),
  observation: z
    .object({ results: z.array(z.object({ source_call_id: z.string().catch(''), content })) })
    .catch({ results: [] }),
});

function toChatMessages({ steps }: NonNullable<HarborTrial['trajectory']>): ChatMessage[] {
  return steps.flatMap((each) => {
    const {
      source,
      message,
      reasoning_content: reasoning,
      tool_calls: calls,
      observation,
    } = AtifStep.parse(each);
    const toolCalls = calls.map((call) => ({
      id: call.tool_call_id,
      name: call.function_name,
      arguments: JSON.stringify(call.arguments ?? {}),
    }));
    const results = observation.results.map(({ source_call_id: callId, content }): ChatMessage =>
      toolCalls.some(({ id }) => id === callId)
        ? { role: 'tool', callId, content }
        : { role: 'user', content },
    );
    const said: ChatMessage =
      source === 'agent'
        ? { role: 'assistant', content: message, toolCalls, reasoning }
        : { role: source, content: message };
    return [said, ...results];
  });
}
