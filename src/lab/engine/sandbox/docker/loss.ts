// Asks the engine who ended a container. It logs a `kill` event for each signal that it sends itself.
// https://docs.docker.com/reference/cli/docker/system/events/
import { createInterface } from 'node:readline';
import { addAbortSignal, type Readable } from 'node:stream';
import type Docker from 'dockerode';

/** The end of a container's streams comes a little before its last events. */
const EVENTS_MS = 5000;

/** It died unasked, or runs on with an agent that no longer answers. An engine that has restarted knows of neither. */
export async function endedFromWithin(docker: Docker, id: string): Promise<boolean> {
  const actions = await actionsOf(docker, id);
  if (actions.some((action) => ['kill', 'stop', 'pause'].includes(action))) return false;
  if (actions.some((action) => action.startsWith('die'))) return true;
  const asked = docker.getContainer(id).inspect({ abortSignal: AbortSignal.timeout(EVENTS_MS) });
  return asked.then(
    ({ State }) => State.Running,
    () => false,
  );
}

async function actionsOf(docker: Docker, id: string): Promise<string[]> {
  const actions: string[] = [];
  const done = new AbortController();
  const timer = setTimeout(() => done.abort(), EVENTS_MS);
  try {
    const request = { since: 1, filters: { container: [id] }, abortSignal: done.signal };
    const input = addAbortSignal(done.signal, (await docker.getEvents(request)) as Readable);
    for await (const line of createInterface({ input }).on('error', () => undefined)) {
      actions.push(String((JSON.parse(line) as { Action?: unknown }).Action));
      if (actions.at(-1) === 'destroy') break;
    }
  } catch {
    // What had come by then is all that the engine can say.
  }
  clearTimeout(timer);
  done.abort();
  return actions;
}
