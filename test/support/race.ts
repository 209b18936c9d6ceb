// Races of scripted models, through the real CLI.
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { tempDir } from './cli.ts';
import { writeFiles } from './fixtures.ts';
import { scripted } from './scripts.ts';

export const KEY = 'sk-scripted-0123456789abcdef';

/** Names the models in the workspace's settings, and gives a way to race them on a spec. */
export async function racing(lab, models, spec) {
  const provider = await scripted(models);
  onTestFinished(provider.close);
  writeFiles(lab.home, { 'settings.yaml': provider.settings({ api_key_env: 'SCRIPTED_KEY' }) });
  const dir = writeFiles(tempDir(), { 'spec.yaml': stringify({ version: 1, ...spec }) });
  const start = (...flags) =>
    lab.start(
      [
        'race',
        join(dir, 'spec.yaml'),
        ...Object.keys(models).flatMap((name) => ['--model', name]),
        ...flags,
        '--json',
      ],
      { cwd: dir, env: { SCRIPTED_KEY: KEY } },
    );
  return { provider, dir, start, race: (...flags) => start(...flags).done };
}

export const endings = ({ json }) =>
  Object.fromEntries((json.lanes ?? []).map(({ name, ending }) => [name, ending]));
