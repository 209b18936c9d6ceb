import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/*/*.test.ts', '!test/interop/**'],
    tags: [
      {
        name: 'long',
        description: 'Run by `npm run test:long` and left out of `npm test`, to keep CI within its time.',
        timeout: 1_800_000,
      },
    ],
    testTimeout: 600_000,
    hookTimeout: 600_000,
    maxWorkers: 3,
    // The tests use a Docker engine only when DOCKER_HOST gives them one, and then only where they say so.
    env: {
      BUGWALK_SANDBOX: 'local',
      DOCKER_HOST: process.env.DOCKER_HOST ?? `unix://${join(import.meta.dirname, 'no-engine.sock')}`,
    },
  },
});
