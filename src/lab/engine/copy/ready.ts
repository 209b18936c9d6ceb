import type { HostFile } from '../../../contract/host.ts';
import type { HttpReply } from '../sandbox/http.ts';
import type { RunningProcess, Sandbox } from '../sandbox/sandbox.ts';

/** A fix may reword `ready_log`, so the app counts as ready this long after it answers, whatever it prints. */
const LOG_WAIT_MS = 10_000;

/** An app that redirects an anonymous request to its login page, or refuses it, is up. */
export const isUp = ({ ready_status }: Pick<HostFile, 'ready_status'>, reply?: HttpReply): boolean =>
  !!reply && ((reply.status >= 200 && reply.status < 400) || [401, 403, ready_status].includes(reply.status));

/** For an app that has answered for `answeringMs`, describes the sign of readiness that is still missing, if any. */
export async function stillAwaited(
  { ready_ports = [], ready_log }: HostFile,
  sandbox: Sandbox,
  app: RunningProcess,
  answeringMs: number,
): Promise<string | undefined> {
  for (const port of ready_ports) {
    const socket = await sandbox.connect(port).catch(() => undefined);
    if (!socket) return `nothing listens on port ${port} of \`ready_ports\``;
    socket.destroy();
  }
  const lacksLine = ready_log && answeringMs < LOG_WAIT_MS && !app.output().includes(ready_log);
  return lacksLine ? 'it has not printed `ready_log`' : undefined;
}
