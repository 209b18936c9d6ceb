// Asks the engine who ended a container. It logs a `kill` event for each signal that it sends itself.
// https://docs.docker.com/reference/cli/docker/system/events/
import { createInterface } from 'node:readline';
import { addAbortSignal, type Readable } from 'node:stream';
import type Docker from 'dockerode';

/** A container's streams close shortly before its last events are logged. */
const EVENTS_TIMEOUT_MS = 5000;

/**
 * Whether the container died without a signal from the engine, or is still running with an agent that no longer
 * responds. Returns false after a restart of the engine, which then has no record of either.
 */
export async function endedFromWithin(docker: Docker, id: string): Promise<boolean> {
  const actions = await containerEvents(docker, id);
  if (actions.some((action) => ['kill', 'stop', 'pause'].includes(action))) return false;
  if (actions.some((action) => action.startsWith('die'))) return true;
  const inspection = docker.getContainer(id).inspect({ abortSignal: AbortSignal.timeout(EVENTS_TIMEOUT_MS) });
  return inspection.then(
    ({ State }) => State.Running,
    () => false,
  );
}

async function containerEvents(docker: Docker, id: string): Promise<string[]> {
  const actions: string[] = [];
  const done = new AbortController();
  const timer = setTimeout(() => done.abort(), EVENTS_TIMEOUT_MS);
  try {
    const request = { since: 1, filters: { container: [id] }, abortSignal: done.signal };
    const input = addAbortSignal(done.signal, (await docker.getEvents(request)) as Readable);
    for await (const line of createInterface({ input }).on('error', () => undefined)) {
      actions.push(String((JSON.parse(line) as { Action?: unknown }).Action));
      if (actions.at(-1) === 'destroy') break;
    }
  } catch {
    // Use the events that arrived before the error or the timeout.
  }
  clearTimeout(timer);
  done.abort();
  return actions;
}
