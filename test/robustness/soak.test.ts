// The short form of `npm run soak`. docs/endurance.md has the long one's figures.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { lacking } from '../support/cli.ts';

const SHORT = 'kills faults --kills 4 --kinds export grade --faults full-temp engine flood';

test.skipIf(lacking('/proc', process.platform === 'linux'))(
  'the short soak breaks no invariant',
  async () => {
    const soak = spawn(process.execPath, ['--import', 'tsx', 'scripts/soak/main.ts', ...SHORT.split(' ')], {
      cwd: join(import.meta.dirname, '../..'),
    });
    const [table, progress, [code]] = await Promise.all([
      text(soak.stdout),
      text(soak.stderr),
      once(soak, 'exit'),
    ]);
    expect(code, progress).toBe(0);
    expect(table).toMatch(/export +2 kills.*grade +2 kills.*flood, grade +unresolved over_limit/s);
  },
);
