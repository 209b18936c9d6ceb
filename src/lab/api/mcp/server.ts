import { once } from 'node:events';
import type { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { HarnessEvaluation, HarnessSettings } from '../../../contract/harness.ts';
import { Grade, Qualification } from '../../../contract/verdict.ts';
import { scoreHarnesses } from '../../assessment/index.ts';
import { InputError, VERSION, type Lab } from '../../core/index.ts';
import type { RunOptions } from '../../engine/index.ts';
import { Grader, qualify } from '../../proof/index.ts';
import { runToolCall } from './call.ts';

/** Set by the user when the server starts. No tool call can change them. */
export type McpOptions = Pick<RunOptions, 'sandbox' | 'jobs'> & { key?: string };

const path = z.string().min(1);

function createMcpServer(
  Server: typeof McpServer,
  lab: Lab,
  { key, ...sandboxOptions }: McpOptions,
): McpServer {
  const grader = new Grader(lab);
  const server = new Server(
    { name: 'bugwalk', version: VERSION },
    {
      instructions:
        'Give absolute paths. A call may take minutes. Each reason in a result says what to do next.',
    },
  );
  server.registerTool(
    'score_harnesses',
    {
      title: 'Score fuzz harnesses',
      description:
        "Compiles and fuzzes a project's Jazzer.js and cargo-fuzz harnesses, scores each from 0 to 100, and says how to improve it. Writes harness-evaluation.json and feedback-summary.md. Each harness takes its build and its trial.",
      inputSchema: HarnessSettings.strict(),
      outputSchema: HarnessEvaluation,
    },
    (settings, context) => runToolCall(context, (options) => scoreHarnesses(lab, settings, options)),
  );
  server.registerTool(
    'qualify_quick',
    {
      title: 'Qualify a case, quickly',
      description:
        "Runs a case on one clean, one buggy and one fixed copy of its app: do the app's own tests miss the bug, and do the case's checks catch it? For drafts: it allows no export.",
      inputSchema: z.strictObject({ case: path.describe("A case's folder or name") }),
      outputSchema: Qualification,
    },
    (input, context) =>
      runToolCall(context, (options) =>
        qualify(lab, input.case, { ...options, ...sandboxOptions, quick: true }),
      ),
  );
  server.registerTool(
    'grade',
    {
      title: 'Grade a fix',
      description:
        "Applies a fix to an export's buggy app, and runs the app's tests and the case's checks. Give either `patch` or `path`.",
      inputSchema: z.strictObject({
        export: path.describe('The folder that `bugwalk export` wrote'),
        patch: z.string().optional().describe('The fix, as the text of a unified diff'),
        path: path.optional().describe('A patch file, or the folder in which the app was fixed'),
      }),
      outputSchema: Grade,
    },
    (input, context) =>
      runToolCall(context, (options) => {
        const [fix, another] = [
          input.patch === undefined ? [] : [Buffer.from(input.patch)],
          input.path ?? [],
        ].flat();
        if (fix === undefined || another) throw new InputError('Give the fix as either `patch` or `path`.');
        return grader.grade(input.export, fix, { ...options, ...sandboxOptions, key });
      }),
  );
  return server;
}

/** Serves on standard input and output, until the client closes its end or the signal aborts. */
export async function serveMcp(lab: Lab, options: McpOptions, signal: AbortSignal): Promise<void> {
  // Loaded here, because `bugwalk --help` loads every command.
  const { McpServer } = await import('@modelcontextprotocol/server');
  const { serveStdio } = await import('@modelcontextprotocol/server/stdio');
  const connection = serveStdio(() => createMcpServer(McpServer, lab, options), {
    onerror: (error) => void process.stderr.write(`error: ${error.message}\n`),
  });
  await once(process.stdin, 'end', { signal }).catch(() => undefined);
  await connection.close();
}
