// Files findings as issues. GitHub, and not the folder, says which are filed, so neither a crash nor a second machine
// files one twice.
import type { Filing, FilingSettings } from '../../../../contract/findings.ts';
import type { Finding } from '../../../../contract/hunt.ts';
import type { Store } from '../../../core/index.ts';
import type { FindingsFolder } from './folder.ts';
import type { Caller } from './github.ts';
import { IssueText } from './issue-text.ts';
import { chosen, findingCode, openFindings } from './location.ts';
import { Tracker, type Issue } from './tracker.ts';

/** Records the issue in the finding, unless the finding has it already. */
export async function link(
  folder: FindingsFolder,
  tracker: Tracker,
  finding: Finding,
  issue: Issue,
): Promise<Finding> {
  if (finding.issue?.url === issue.html_url) return finding;
  return folder.record(finding.id, { what: 'filed', note: issue.html_url }, { issue: tracker.linkTo(issue) });
}

export async function fileFindings(
  store: Store,
  settings: FilingSettings,
  caller: Caller = {},
): Promise<Filing> {
  const { repo: repository, ids = [], labels, yes = false } = settings;
  const hostFindings = await openFindings(store, settings);
  const { host, folder } = hostFindings;
  const tracker = new Tracker(repository, caller, { writes: yes });
  const texts = new IssueText(host, (text) => tracker.github.withoutToken(text));
  const filing: Filing = { dryRun: !yes, repository, issues: [], warnings: [] };

  async function fileOne(finding: Finding): Promise<Filing['issues'][number]> {
    const { id, title } = finding;
    const known = tracker.issueOf(finding);
    if (known && yes) await link(folder, tracker, finding, known);
    if (known) return { id, title, action: 'known', url: known.html_url };
    if (finding.issue && !ids.length) {
      filing.warnings.push(
        `${id} was filed as ${finding.issue.url}, which is not in ${repository}. Name it to file it again.`,
      );
      return { id, title, action: 'known', url: finding.issue.url };
    }
    const text = texts.issue(finding, await findingCode(folder, finding));
    if (!yes) return { id, action: 'would_file', ...text };

    const made = await tracker.create({ ...text, labels });
    // Another machine may have filed the finding at the same moment. Both then keep the older issue.
    await tracker.catchUp();
    const first = tracker.issueOf(finding) ?? made;
    const isDuplicate = first.number !== made.number;
    if (isDuplicate) await tracker.setState(made, 'duplicate');
    else caller.note?.(`Filed #${made.number}: ${text.title}`);
    await link(folder, tracker, finding, first);
    return { id, title, action: isDuplicate ? 'known' : 'filed', url: first.html_url };
  }

  return folder.exclusively(caller.signal, async () => {
    const findings = await chosen(hostFindings, ids);
    const isPublic = await tracker.isPublic();
    await tracker.catchUp();
    for (const finding of findings) {
      if (finding.status === 'open') filing.issues.push(await fileOne(finding));
      else if (ids.length)
        filing.warnings.push(`${finding.id} is ${finding.status}, and only open ones are filed.`);
    }
    if (isPublic && filing.issues.some(({ action }) => action !== 'known'))
      filing.warnings.push(`${repository} is public: anyone can read there how to cause these bugs.`);
    return filing;
  });
}
