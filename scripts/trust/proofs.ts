// Confirms that a fix which is labelled wrong is wrong: its requests get another last reply than from clean code.
import { runJob, type Lab } from '../../src/lab/core/job/job.ts';
import type { Tree } from '../../src/lab/core/tree/tree.ts';
import { openBench } from '../../src/lab/engine/copy/bench.ts';
import { withCopy } from '../../src/lab/engine/copy/copy.ts';
import { Replayer } from '../../src/lab/engine/explore/replayer.ts';
import { chooseSandbox } from '../../src/lab/engine/sandbox/backends.ts';
import { openExport } from '../../src/lab/proof/bundle/open.ts';
import { readSubmission } from '../../src/lab/proof/grade/submission.ts';
import { stepOf, type Answer } from '../../src/lab/source/traffic/script.ts';
import { differences } from '../../src/lab/source/traffic/views.ts';
import type { BankFix, ProofRequest } from './bank.ts';

const isRefusal = ({ status }: Answer) => status >= 400 && status < 500;

/** Returns the names of the wrong fixes whose requests show no difference. Two refusals do not differ. */
export async function unprovenFixes(lab: Lab, exported: string, fixes: BankFix[]): Promise<string[]> {
  const { host, contents } = await openExport(lab, exported);
  const sandbox = await chooseSandbox('local', { trusted: true });
  return runJob(lab, { kind: 'replay', subject: exported }, {}, async (job) => {
    const bench = await openBench(job, host, sandbox);
    const lastReplies = (id: string, tree: Tree, proofs: ProofRequest[][]) =>
      withCopy(bench, { id, tree }, async (copy) => {
        const replayer = new Replayer(copy);
        const replies: Answer[] = [];
        for (const proof of proofs) {
          await replayer.restart(() => ({}));
          const script = proof.map(({ method, url, ...rest }, at) => ({
            ...stepOf(method, url, at + 1),
            ...rest,
          }));
          replies.push((await replayer.send(script)).at(-1) as Answer);
        }
        replayer.disconnect();
        return replies;
      });

    const wrong = fixes.filter((fix) => fix.label === 'wrong');
    const ofClean = await lastReplies(
      'clean',
      contents.clean,
      wrong.map(({ proof }) => proof),
    );
    const unproven: string[] = [];
    for (const [at, { name, patch, proof }] of wrong.entries()) {
      const submission = await readSubmission(patch, contents.buggy, host);
      if (!('tree' in submission)) throw new Error(`${name}: ${submission.reason.message}`);
      const [right, [got]] = [ofClean[at] as Answer, await lastReplies(name, submission.tree, [proof])];
      const differs =
        !got?.status || (!differences(right, got).next().done && !(isRefusal(right) && isRefusal(got)));
      if (!differs) unproven.push(name);
    }
    return unproven;
  });
}
