import type { CallToolResult, ServerContext } from '@modelcontextprotocol/server';
import type { Entry } from '../../../contract/events.ts';
import type { JobOptions } from '../../core/index.ts';

/** Progress is repeated this often: a client may time out a silent call, and a build or a trial can be silent for long. */
const HEARTBEAT_MS = 10_000;

function progressLine(entry: Entry): string | undefined {
  if (entry.type === 'note') return entry.level === 'warning' ? `warning: ${entry.text}` : entry.text;
  if (entry.type === 'phase_started')
    return `${entry.copy}: ${entry.phase}${entry.round ? ` ${entry.round}` : ''}`;
  return undefined;
}

/** Runs a job for a tool call. The job's journal is sent as the call's progress, and cancelling the call cancels the job. */
export async function runToolCall(
  { mcpReq }: ServerContext,
  work: (options: JobOptions) => Promise<Record<string, unknown>>,
): Promise<CallToolResult> {
  const progressToken = mcpReq._meta?.progressToken;
  let progress = 0;
  let message = 'starting';
  function sendProgress(line: string | undefined): void {
    if (!line || progressToken === undefined || mcpReq.signal.aborted) return;
    message = line;
    // A failed send is ignored: if the client has gone, the call's signal aborts the job.
    mcpReq
      .notify({ method: 'notifications/progress', params: { progressToken, progress: ++progress, message } })
      .catch(() => undefined);
  }
  const heartbeat = setInterval(() => sendProgress(message), HEARTBEAT_MS);
  try {
    const result = await work({
      signal: mcpReq.signal,
      onEntry: (entry) => sendProgress(progressLine(entry)),
    });
    return { content: [{ type: 'text', text: JSON.stringify(result, null, 2) }], structuredContent: result };
  } finally {
    clearInterval(heartbeat);
  }
}
