import { defineConfig } from '@playwright/test';

// These tests drive what `npm run build` made, with the real engine.
export default defineConfig({
  testDir: 'e2e',
  workers: 2,
  timeout: 600_000,
  expect: { timeout: 60_000 },
  forbidOnly: !!process.env.CI,
  reporter: 'list',
});
