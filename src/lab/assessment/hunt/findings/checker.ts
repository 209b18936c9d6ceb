// Decides whether a finding's bug is gone. It writes nothing.
import type { Finding } from '../../../../contract/hunt.ts';
import { InputError, MachineError, treeId, type RunningJob, type Tree } from '../../../core/index.ts';
import { openBench, type Bench, type SandboxChoice } from '../../../engine/index.ts';
import { HOST_FILE, hostOf, type Host } from '../../../source/index.ts';
import type { FindingsFolder } from './folder.ts';
import { rerun, type Rerun } from './rerun.ts';
import { failedTree } from './trees.ts';

const unclear = (message: string): Rerun => ({ outcome: 'unclear', message, log: '' });

/** Returns undefined if the tree has no host file of its own, and the current host file does not fit it. */
function hostForTree(tree: Tree, { text }: Host): Host | undefined {
  try {
    return hostOf(tree, tree.get(HOST_FILE)?.bytes ?? Buffer.from(text), HOST_FILE);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

export class FindingChecker {
  private readonly benches = new Map<string, Promise<Bench>>();

  constructor(
    private readonly job: RunningJob,
    private readonly host: Host,
    private readonly sandbox: SandboxChoice,
    private readonly folder: FindingsFolder,
  ) {}

  /** `passed` needs passes on two fresh copies in a row, and no sign that the check would pass with the bug too. */
  async verifyFix(finding: Finding): Promise<Rerun> {
    for (const name of ['first', 'second']) {
      const ran = await this.run(finding, name);
      if (ran.outcome !== 'passed') return ran;
    }
    if (finding.failedOn === treeId(this.host.tree))
      return unclear(
        'The check passes, but on the very code on which it has failed. The bug may come and go.',
      );

    const old = await failedTree(this.job.store, finding);
    const oldHost = old && hostForTree(old, this.host);
    const before = oldHost && (await this.run(finding, 'before', oldHost));
    if (before?.outcome === 'passed')
      return unclear(
        'The check now passes on the code that had the bug too, so it proves nothing. Undo any change to it, or hunt again.',
      );
    const control =
      before?.outcome === 'failed'
        ? 'It still fails on the code that had the bug.'
        : 'The code that had the bug could not be run here for comparison.';
    return {
      outcome: 'passed',
      message: `The check passed on two fresh copies in a row. ${control}`,
      log: '',
    };
  }

  /** Looks for the return of an archived finding's bug. As in a hunt, the bug has to show twice. */
  async checkArchived(finding: Finding): Promise<Rerun> {
    const first = await this.run(finding, 'first');
    if (first.outcome !== 'failed') return first;
    const second = await this.run(finding, 'second');
    return second.outcome === 'passed'
      ? unclear(`It failed once and passed once.\n${first.message}`)
      : second;
  }

  private async run(finding: Finding, name: string, host = this.host): Promise<Rerun> {
    const { job, benches } = this;
    const bench = benches.get(host.id) ?? openBench(job, host, this.sandbox);
    benches.set(host.id, bench);
    try {
      const checks = await this.folder.checksOf(finding);
      return await rerun(await bench, `${finding.id} ${name}`, finding.check, checks, 1);
    } catch (error) {
      job.signal.throwIfAborted();
      // With no browser, or with one check lost, the other findings can still be verified.
      if (error instanceof MachineError || error instanceof InputError) return unclear(error.message);
      throw error;
    }
  }
}
