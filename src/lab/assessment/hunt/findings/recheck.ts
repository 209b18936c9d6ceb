// Verifies what is said to be fixed, and watches what is archived. GitHub is changed before the folder, so that a
// run that is cut short leaves the claim standing, and the next one finishes the work.
import {
  FIXED_LABEL,
  type Recheck,
  type Rechecked,
  type RecheckSettings,
} from '../../../../contract/findings.ts';
import type { Finding } from '../../../../contract/hunt.ts';
import { InputError, runJob, type Lab, type RunningJob } from '../../../core/index.ts';
import { chooseSandbox, type RunOptions } from '../../../engine/index.ts';
import { hostWithCurrentTree } from '../../../source/index.ts';
import { FindingChecker } from './checker.ts';
import { link } from './file.ts';
import { IssueText } from './issue-text.ts';
import { chosen, openFindings, type HostFindings } from './location.ts';
import type { Rerun } from './rerun.ts';
import { isDismissed, labelOn, Tracker, type Issue } from './tracker.ts';

const LOG_CHARACTERS = 3000;

interface RecheckContext extends HostFindings {
  job: RunningJob;
  checker: FindingChecker;
  label: string;
}

/** A finding's issue, with what is needed to update it. */
interface FiledIssue {
  issue: Issue;
  tracker: Tracker;
  texts: IssueText;
}

export async function recheck(
  lab: Lab,
  settings: RecheckSettings,
  options: RunOptions = {},
): Promise<Recheck> {
  const { repo, ids = [], fixedLabel } = settings;
  if (fixedLabel !== undefined && repo === undefined) throw new InputError('--fixed-label goes with --repo.');
  const hostFindings = await openFindings(lab, settings);
  const { folder } = hostFindings;
  const { host, warning } = await hostWithCurrentTree(lab, settings.host, hostFindings.host);
  await chosen({ host, folder }, ids);
  const sandbox = await chooseSandbox(options.sandbox, { trusted: true });

  return runJob(lab, { kind: 'recheck', subject: host.file.name }, options, (job) =>
    folder.exclusively(job.signal, async () => {
      if (warning) job.warn(warning);
      const tracker = repo === undefined ? undefined : new Tracker(repo, job, { writes: true });
      const texts = new IssueText(host, (text) => tracker?.github.withoutToken(text) ?? text);
      const checker = new FindingChecker(job, host, sandbox, folder);
      const context = { job, host, folder, checker, label: fixedLabel ?? FIXED_LABEL };
      await tracker?.catchUp();

      const findings: Rechecked[] = [];
      for (const kept of await chosen({ host, folder }, ids)) {
        const issue = tracker?.issueOf(kept);
        const finding = tracker && issue ? await link(folder, tracker, kept, issue) : kept;
        const isClaimed = ids.length > 0 || isSaidFixed(finding, issue, context.label);
        if (!isClaimed && finding.status !== 'closed') continue;

        const { id, title } = finding;
        job.note(`Checking ${id}: ${title}`);
        const result = await recheckOne(context, finding, tracker && issue && { tracker, issue, texts });
        findings.push({ id, title, issue: finding.issue, ...result });
        if (finding.issue && !issue && !['holds', 'unclear'].includes(result.outcome))
          job.warn(
            `${finding.issue.url} is left as it is. Verify with its repository to bring it up to date.`,
          );
      }
      const has = (...outcomes: string[]) => findings.some(({ outcome }) => outcomes.includes(outcome));
      const outcome = has('failed', 'returned') ? 'failed' : has('unclear') ? 'unclear' : 'done';
      return {
        job: job.id,
        host: host.file.name,
        dir: folder.dir,
        outcome,
        findings,
        warnings: [...job.warnings],
      };
    }),
  );
}

/**
 * Whether someone claims a fix. Closing the issue as completed is such a claim, as with a commit that says "Fixes
 * #12".
 */
const isSaidFixed = ({ status }: Finding, issue: Issue | undefined, label: string) =>
  status === 'fixed' ||
  (!!issue && !isDismissed(issue) && (issue.state === 'closed' || !!labelOn(issue, label)));

async function recheckOne(
  context: RecheckContext,
  finding: Finding,
  filed: FiledIssue | undefined,
): Promise<Pick<Rechecked, 'outcome' | 'message'>> {
  const { issue } = filed ?? {};
  const isArchived = finding.status === 'closed';
  // Whoever has reopened the issue of an archived finding may know more than its check does.
  const isDisputed = isArchived && issue?.state_reason === 'reopened' && !labelOn(issue, context.label);
  const isWatched = isArchived && (issue?.state !== 'open' || isDisputed);
  const ran = await (isWatched ? context.checker.checkArchived(finding) : context.checker.verifyFix(finding));
  context.job.assertUnbroken();

  if (ran.outcome === 'failed') {
    await recordFailure(context, finding, filed, ran);
    return { outcome: isArchived || issue?.state === 'closed' ? 'returned' : 'failed', message: ran.message };
  }
  if (ran.outcome === 'unclear') {
    // What a hunt has confirmed stands until a pass says otherwise.
    const last = finding.history.findLast(({ what }) => what === 'closed' || what === 'returned');
    if (filed && last?.what === 'returned' && isCompleted(filed.issue))
      await reopen(context, filed, 'A hunt has found this bug again.', finding.signature.actual_output);
    return { outcome: 'unclear', message: ran.message };
  }
  if (isWatched) {
    const message = isDisputed
      ? `Its issue was reopened, and stays so until it is labelled ${context.label}.`
      : '';
    return { outcome: 'holds', message };
  }
  await recordPass(context, finding, filed, ran);
  return { outcome: 'closed', message: ran.message };
}

const isCompleted = (issue: Issue) => issue.state === 'closed' && !isDismissed(issue);

async function recordPass(
  { job, folder, label }: RecheckContext,
  { id, status }: Finding,
  filed: FiledIssue | undefined,
  ran: Rerun,
) {
  if (filed) {
    const { tracker, issue, texts } = filed;
    if (issue.state === 'open') {
      await tracker.comment(issue, texts.comment('closed', `Verified as fixed. ${ran.message}`));
      await tracker.setState(issue, 'completed');
    }
    // If the label stayed, the next run would overrule a person who reopens the issue.
    await tracker.unlabel(issue, label);
  }
  if (status !== 'closed')
    await folder.record(id, { what: 'closed', job: job.id, note: ran.message }, { status: 'closed' });
}

async function reopen(
  { label }: RecheckContext,
  { tracker, issue, texts }: FiledIssue,
  words: string,
  failure: string,
) {
  await tracker.comment(issue, texts.comment('returned', words, failure));
  await tracker.setState(issue, 'reopened');
  await tracker.unlabel(issue, label);
}

async function recordFailure(
  context: RecheckContext,
  { id, status }: Finding,
  filed: FiledIssue | undefined,
  { message, log }: Rerun,
) {
  const { job, host, folder, label } = context;
  if (filed && isCompleted(filed.issue))
    await reopen(
      context,
      filed,
      'This issue was closed, and its check fails on the app as it is now.',
      message,
    );
  else if (filed?.issue.state === 'open') {
    const words = 'The check still fails, so this stays open. Label it as fixed again after the next fix.';
    await filed.tracker.comment(filed.issue, filed.texts.comment('failed', words, message));
    await filed.tracker.unlabel(filed.issue, label);
  }
  await folder.record(
    id,
    { what: status === 'closed' ? 'returned' : 'failed', job: job.id },
    { status: 'open', log: log.slice(-LOG_CHARACTERS), failedOn: await job.store.blobs.putTree(host.tree) },
  );
}
