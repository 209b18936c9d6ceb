// What each test of filing and verifying findings starts with: a workspace, the tiny host with its bug, and a GitHub.
import { onTestFinished, vi } from 'vitest';
import type { RecheckSettings } from '../../src/contract/findings.ts';
import { openLab } from '../../src/lab/api/lab.ts';
import { fileFindings } from '../../src/lab/assessment/hunt/findings/file.ts';
import { tempDir, workspace } from './cli.ts';
import { buggyHost } from './findings.ts';
import type { Files } from './fixtures.ts';
import { fakeGitHub, REPO } from './github.ts';

export async function loop(changes: Files = {}) {
  const { home, run, start } = workspace();
  const [lab, github] = await Promise.all([openLab(home), fakeGitHub()]);
  for (const [name, value] of Object.entries(github.env)) vi.stubEnv(name, value);
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    github.close();
    await lab.close();
  });
  const host = await buggyHost(lab, tempDir(), changes);
  const { at } = host;
  const cli = (name: string, ...args: string[]) =>
    run(['findings', name, at.host, ...args, '--findings', at.findings]);
  return {
    ...{ ...host, lab, github, run, start, cli },
    file: (more = {}) => fileFindings(lab, { ...at, repo: REPO, yes: true, ...more }),
    /** Returns the exit code, and then each finding's outcome. */
    async verify({ repo, ids = [] }: Pick<RecheckSettings, 'repo' | 'ids'> = {}) {
      const { code, json } = await cli('verify', ...ids, ...(repo ? ['--repo', repo] : []), '--jobs', '1');
      return [code, ...(json.findings?.map(({ outcome }: { outcome: string }) => outcome) ?? [json.error])];
    },
  };
}
