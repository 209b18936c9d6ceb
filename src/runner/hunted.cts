// Loaded into the Node processes of an app that is being hunted. A request with `x-bugwalk-ask` gets its answer in a header.
import { createHash } from 'node:crypto';
import { subscribe } from 'node:diagnostics_channel';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Session } from 'node:inspector';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** Node's clients refuse a reply whose headers pass 16 KiB. */
const MAX_FEATURES = 800;
/** The cap is set after this many requests, since a framework may load much of itself only as it serves. */
const WARM_UP_REQUESTS = 20;
const capBytes = Number(process.env.BUGWALK_MEMORY_MB ?? 0) * 2 ** 20;

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc') as () => void;
const usedBytes = () => process.memoryUsage().heapUsed + process.memoryUsage().external;
function liveBytes(): number {
  // The second collection frees the buffers of the objects that the first has collected.
  collectGarbage();
  collectGarbage();
  return usedBytes();
}

const session = new Session();
if (!capBytes) {
  session.connect();
  session.post('Profiler.enable');
  session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
}
const seen = new Set<string>();
const unsent: string[] = [];

/** The blocks of the app's own code that have run, or been passed over, for the first time. */
function newFeatures(): string {
  session.post('Profiler.takePreciseCoverage', (error, taken) => {
    for (const { url, functions } of error ? [] : taken.result) {
      if (!url || /^node:|\/node_modules\/|\/hunted\.cjs$/.test(url)) continue;
      for (const { startOffset, endOffset, count } of functions.flatMap(({ ranges }) => ranges)) {
        const key = `${url.split('/app/').at(-1)} ${startOffset} ${endOffset} ${count > 0}`;
        if (seen.size < seen.add(key).size)
          unsent.push(createHash('sha1').update(key).digest('base64url').slice(0, 7));
      }
    }
  });
  return unsent.splice(0, MAX_FEATURES).join();
}

let requests = 0;
let maxBytes = Infinity;

/** Kills the process at its cap as a container's limit would, but counts only memory that a collection cannot free. */
function enforceMemoryCap(): void {
  if (++requests === WARM_UP_REQUESTS) maxBytes = liveBytes() + capBytes;
  if (usedBytes() <= maxBytes || liveBytes() <= maxBytes) return;
  console.error(`Killed: its memory has grown by over ${capBytes / 2 ** 20} MiB.`);
  process.kill(process.pid, 'SIGKILL');
}

subscribe('http.server.request.start', (message) => {
  const { request, response } = message as { request: IncomingMessage; response: ServerResponse };
  const asked = request.headers['x-bugwalk-ask'];
  if (capBytes) enforceMemoryCap();
  else if (asked) response.setHeader('x-bugwalk-answer', asked === 'memory' ? liveBytes() : newFeatures());
});
