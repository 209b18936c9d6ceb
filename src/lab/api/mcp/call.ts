import type { CallToolResult, ServerContext } from '@modelcontextprotocol/server';
import type { Entry } from '../../../contract/events.ts';
import type { JobOptions } from '../../core/index.ts';

/** A client may give up on a call that is silent, and a build or a trial has long quiet spells. */
const HEARTBEAT_MS = 10_000;

function progressLine(entry: Entry): string | undefined {
  if (entry.type === 'note') return entry.level === 'warning' ? `warning: ${entry.text}` : entry.text;
  if (entry.type === 'phase_started')
    return `${entry.copy}: ${entry.phase}${entry.round ? ` ${entry.round}` : ''}`;
  return undefined;
}

/** Runs a job for a tool call. Its journal is the call's progress, and cancelling the call cancels it. */
export async function runToolCall(
  { mcpReq }: ServerContext,
  work: (options: JobOptions) => Promise<Record<string, unknown>>,
): Promise<CallToolResult> {
  const progressToken = mcpReq._meta?.progressToken;
  let progress = 0;
  let message = 'starting';
  function tell(line: string | undefined): void {
    if (!line || progressToken === undefined || mcpReq.signal.aborted) return;
    message = line;
    // A client that has gone ends the call through its signal.
    mcpReq
      .notify({ method: 'notifications/progress', params: { progressToken, progress: ++progress, message } })
      .catch(() => undefined);
  }
  const heartbeat = setInterval(() => tell(message), HEARTBEAT_MS);
  try {
    const result = await work({ signal: mcpReq.signal, onEntry: (entry) => tell(progressLine(entry)) });
    return { content: [{ type: 'text', text: JSON.stringify(result, null, 2) }], structuredContent: result };
  } finally {
    clearInterval(heartbeat);
  }
}
