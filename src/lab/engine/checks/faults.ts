// What a check may have the lab do to its copy. The proxy does the faults of the network.
import type { FaultAnswer, RunnerMessage } from '../../../runner/protocol.cts';
import { nodeOption, runnerFile, treeOf } from '../../core/index.ts';
import { CopyFailure } from '../copy/bench.ts';
import type { Copy } from '../copy/copy.ts';
import { isUp } from '../copy/ready.ts';
import { httpGet } from '../sandbox/http.ts';

const PROBE = 'lab/hunted.cjs';

/** Answers with the variable that loads it into the app's Node processes. */
export async function withProbe({ sandbox }: Copy): Promise<Record<string, string>> {
  await sandbox.put(treeOf({ [PROBE]: runnerFile('hunted.cjs') }));
  return { NODE_OPTIONS: nodeOption('require', `${sandbox.root}/${PROBE}`) };
}

export const isAnswering = async ({ sandbox, port, bench }: Copy, limitMs: number): Promise<boolean> =>
  isUp(bench.host.file, await httpGet(sandbox, port, bench.host.file.ready, limitMs, bench.job.signal));

/** `env` is what the round has started the app with. */
export async function inflict(
  copy: Copy,
  { fault, amount }: Extract<RunnerMessage, { type: 'fault' }>,
  env: Record<string, string>,
): Promise<FaultAnswer> {
  async function restart(more?: Record<string, string>) {
    await copy.app?.kill();
    await copy.start({ env: { ...env, ...more } });
  }
  const startAfresh = () => copy.reset().then(() => restart());
  try {
    if (fault === 'kill the app') await restart();
    else if (fault === 'cap memory')
      await restart({ ...(await withProbe(copy)), BUGWALK_MEMORY_MB: `${amount}` });
    else if (fault === 'kill the database' && copy.services.hasDatabase) await copy.services.crashDatabases();
    else if (fault === 'start afresh') await startAfresh();
    else if (fault !== 'revive the app') return { refusal: `Bugwalk cannot "${fault}" on this host.` };
    else if (!(await isAnswering(copy, 1000))) await startAfresh();
    return { problem: '' };
  } catch (error) {
    if (!(error instanceof CopyFailure)) throw error;
    return { problem: error.message };
  }
}
