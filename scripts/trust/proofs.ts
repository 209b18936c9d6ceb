// Confirms that a fix which is labelled wrong is wrong: its requests get another last reply than from clean code.
import { runJob, type Lab } from '../../src/lab/core/job/job.ts';
import type { Tree } from '../../src/lab/core/tree/tree.ts';
import { openBench } from '../../src/lab/engine/copy/bench.ts';
import { withCopy } from '../../src/lab/engine/copy/copy.ts';
import { Replayer } from '../../src/lab/engine/explore/replayer.ts';
import { chooseSandbox } from '../../src/lab/engine/sandbox/backends.ts';
import { openExport } from '../../src/lab/proof/bundle/open.ts';
import { readSubmission } from '../../src/lab/proof/grade/submission.ts';
import { isNow } from '../../src/lab/source/traffic/knowledge.ts';
import { plainMarkup } from '../../src/lab/source/traffic/markup.ts';
import { isLeaf, stepOf, valueAt, type Answer, type Json } from '../../src/lab/source/traffic/script.ts';
import type { BankFix, ProofRequest } from './bank.ts';

const isRefusal = ({ status }: Answer) => status >= 400 && status < 500;

/** An added field and the present time are no difference. */
function valuesDiffer(right: Json, got: Json | undefined): boolean {
  if (isLeaf(right)) return !isNow(right) && right !== got;
  if (Array.isArray(right) && right.length !== (Array.isArray(got) ? got.length : -1)) return true;
  return Object.entries(right).some(([key, each]) => valuesDiffer(each, valueAt(got, [key])));
}

/** It shares no rule with a record's comparison, or a fix that the record cannot see would count as unproven. */
function repliesDiffer(right: Answer, got: Answer | undefined): boolean {
  if (right.status >= 500 || (got && isRefusal(right) && isRefusal(got))) return false;
  if (got?.status !== right.status) return true;
  if (right.json !== undefined) return valuesDiffer(right.json, got.json);
  const isPage = String(right.headers['content-type']).startsWith('text/html');
  return isPage ? plainMarkup(right.text) !== plainMarkup(got.text) : right.text !== got.text;
}

/** Returns the names of the wrong fixes whose requests show no difference. */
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
      if (!repliesDiffer(right, got)) unproven.push(name);
    }
    return unproven;
  });
}
