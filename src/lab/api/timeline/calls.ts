import type { TimelineCalls } from '../../../contract/timeline.ts';
import { markOrphansInterrupted, type Lab } from '../../core/index.ts';
import { startInBackground } from '../handlers/start.ts';
import { drawTrack } from './drawing.ts';
import { readOutline } from './outline.ts';
import { replayJob } from './replay.ts';
import { readRun, readSuiteLogs } from './runs.ts';
import { readSteps } from './steps.ts';
import { launchBrowser, serveTraces } from './trace-viewer.ts';
import { readExchanges } from './traffic.ts';

export function timelineCalls(lab: Lab): TimelineCalls {
  let traces: ReturnType<typeof serveTraces> | undefined;
  return {
    async readOutline(job) {
      await markOrphansInterrupted(lab);
      return readOutline(lab, job);
    },
    drawTrack: (window) => drawTrack(lab, window),
    readSteps: (moment) => readSteps(lab, moment),
    readRun: (which) => readRun(lab, which),
    readSuiteLogs: (job, copy) => readSuiteLogs(lab, job, copy),
    readTraffic: (hash) => readExchanges(lab, hash),
    readRecording: async (hash, encoding) => (await lab.blobs.get(hash)).toString(encoding),

    async openTrace({ trace, launch }) {
      const url = (await (traces ??= serveTraces(lab)))(trace);
      if (launch) launchBrowser(url);
      return url;
    },

    replayJob: ({ job, sandbox }) =>
      startInBackground((onStart) => replayJob(lab, job, { sandbox, onStart })),
  };
}
