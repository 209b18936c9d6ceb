import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.ts';

export default defineConfig({
  // One file at a time: Harbor's tests already run three trials at once.
  test: { ...base.test, include: ['test/interop/*.test.ts'], maxWorkers: 1, maxConcurrency: 3 },
});
