// Loaded into an app's Node processes. Once `$BUGWALK_COVERAGE.wanted` exists, each appends a line of JSON to
// `$BUGWALK_COVERAGE`: V8's counts for the app's own files. Copies are killed outright, so NODE_V8_COVERAGE won't do.
import { appendFileSync, existsSync } from 'node:fs';
import { Session } from 'node:inspector';

const file = process.env.BUGWALK_COVERAGE ?? '';
const session = new Session();
session.connect();
session.post('Profiler.enable');
session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });

const timer = setInterval(() => {
  if (!existsSync(`${file}.wanted`)) return;
  clearInterval(timer);
  session.post('Profiler.takePreciseCoverage', (error, taken) => {
    const own = error ? [] : taken.result.filter(({ url }) => url && !/^node:|\/node_modules\//.test(url));
    appendFileSync(file, `${JSON.stringify(own)}\n`);
  });
}, 50).unref();
