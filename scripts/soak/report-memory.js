// Loaded into a lab process that the soak measures.
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

process.on('SIGUSR2', async () => {
  // What one collection finds dead may be freed only on a later turn.
  for (let turn = 0; turn < 3; turn++) {
    globalThis.gc();
    await sleep(20);
  }
  process.send({ memory: process.memoryUsage() });
});

if (process.env.SOAK_PEAK_FILE)
  process.on('exit', () =>
    writeFileSync(process.env.SOAK_PEAK_FILE, String(process.resourceUsage().maxRSS * 1024)),
  );
