import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

const group = process.env.BUGWALK_INTEROP ? 'interop/' : process.env.BUGWALK_LONG ? 'long/' : '';

export default defineConfig({
  test: {
    include: group ? [`test/${group}*.test.ts`] : ['test/*/*.test.ts', '!test/{long,interop}/**'],
    tags: [{ name: 'long', description: 'Left out of `npm test`, to keep CI within its time.' }],
    testTimeout: 600_000,
    hookTimeout: 600_000,
    maxWorkers: group ? 1 : 3,
    ...(process.env.BUGWALK_INTEROP && { maxConcurrency: 3 }),
    // The tests use a Docker engine only when DOCKER_HOST gives them one, and then only where they say so.
    env: {
      BUGWALK_SANDBOX: 'local',
      DOCKER_HOST: process.env.DOCKER_HOST ?? `unix://${join(import.meta.dirname, 'no-engine.sock')}`,
    },
  },
});
