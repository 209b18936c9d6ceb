// The config that the lab supplies for a case's checks.
import { defineConfig } from '@playwright/test';
import { runRequest } from './request.cts';

export default defineConfig({
  testDir: __dirname,
  testMatch: 'rounds.cjs',
  globalSetup: './gate.cjs',
  reporter: './checks-reporter.cjs',
  build: { external: ['**/runner/*.cjs'] },
  workers: 1,
  retries: 0,
  forbidOnly: true,
  timeout: runRequest.checkTimeoutMs,
  updateSnapshots: 'none',
  snapshotPathTemplate: '../checks/snapshots/{arg}{ext}',
  use: {
    baseURL: process.env.BASE_URL,
    locale: 'en-US',
    timezoneId: 'UTC',
    trace: { mode: runRequest.trace ? 'on' : 'off', attachments: false },
    launchOptions: { executablePath: process.env.BUGWALK_BROWSER, args: runRequest.browserFlags },
  },
});
