import { defineConfig } from '@playwright/test';

const port = process.env.PORT ?? '4310';
const baseURL = process.env.BASE_URL ?? `http://127.0.0.1:${port}`;

export default defineConfig({
  workers: 1,
  retries: 0,
  forbidOnly: true,
  reporter: 'dot',
  use: { baseURL, trace: 'off', video: 'off' },
  projects: [
    { name: 'api', testDir: 'tests/api' },
    {
      name: 'browser',
      testDir: 'tests/browser',
      use: { browserName: 'chromium', locale: 'en-GB', timezoneId: 'America/New_York' },
    },
  ],
  webServer: process.env.BASE_URL
    ? undefined
    : {
        command: 'node src/server.js',
        url: `${baseURL}/health`,
        // Playwright empties test-results before each run, so the app starts on its sample data.
        env: { PORT: port, DATA_DIR: 'test-results/data' },
      },
});
