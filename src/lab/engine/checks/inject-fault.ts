// The faults that a check may ask the lab to inject into its copy. The proxy injects the network's faults.
import type { FaultAnswer, RunnerMessage } from '../../../runner/protocol.cts';
import { nodeOption, runnerFile, treeOf } from '../../core/index.ts';
import { CopyFailure } from '../copy/bench.ts';
import type { Copy } from '../copy/copy.ts';
import { isUp } from '../copy/ready.ts';
import { httpGet } from '../sandbox/http.ts';

const INSTRUMENTATION_FILE = 'lab/hunted.cjs';

/** Puts the hunt's instrumentation in the copy, and returns the variable that loads it into the app's Node processes. */
export async function addHuntInstrumentation({ sandbox }: Copy): Promise<Record<string, string>> {
  await sandbox.put(treeOf({ [INSTRUMENTATION_FILE]: runnerFile('hunted.cjs') }));
  return { NODE_OPTIONS: nodeOption('require', `${sandbox.root}/${INSTRUMENTATION_FILE}`) };
}

export const isAnswering = async ({ sandbox, port, bench }: Copy, limitMs: number): Promise<boolean> =>
  isUp(bench.host.file, await httpGet(sandbox, port, bench.host.file.ready, limitMs, bench.job.signal));

/** Injects one fault. `env` holds the variables that this round started the app with. */
export async function injectFault(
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
      await restart({ ...(await addHuntInstrumentation(copy)), BUGWALK_MEMORY_MB: `${amount}` });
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
