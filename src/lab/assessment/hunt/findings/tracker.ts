// A repository's issues, as far as findings need them.
import { z } from 'zod';
import type { Finding } from '../../../../contract/hunt.ts';
import { InputError, MachineError, quoted } from '../../../core/index.ts';
import { connectGitHub, type Caller, type GitHub } from './github.ts';
import { markOf } from './issue-text.ts';

const Issue = z.object({
  number: z.int(),
  html_url: z.string(),
  body: z.string().nullish(),
  state: z.enum(['open', 'closed']),
  state_reason: z.string().nullish(),
  labels: z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])),
  pull_request: z.unknown().optional(),
});
export type Issue = z.infer<typeof Issue>;

export const labelOn = (issue: Issue | undefined, label: string): string | undefined =>
  issue?.labels.find((each) => each.toLowerCase() === label.toLowerCase());

/** Whether someone has decided not to fix the issue, or tracks it elsewhere. */
export const isDismissed = ({ state, state_reason: reason }: Issue): boolean =>
  state === 'closed' && (reason === 'not_planned' || reason === 'duplicate');

export class Tracker {
  private readonly issues = new Map<number, Issue>();
  private readonly at: { owner: string; repo: string };
  readonly github: GitHub;

  constructor(
    readonly repository: string,
    caller: Caller,
    options: { writes: boolean },
  ) {
    const [, owner, repo] = /^([\w-]+)\/(?!\.\.?$)([\w.-]+)$/.exec(repository) ?? [];
    if (!owner || !repo)
      throw new InputError(`${quoted(repository)} is no repository. Write it as owner/name.`);
    this.at = { owner, repo };
    this.github = connectGitHub(caller, options);
  }

  isPublic(): Promise<boolean> {
    return this.github.ask(
      `read ${this.repository}`,
      async (client) => !(await client.request('GET /repos/{owner}/{repo}', this.at)).data.private,
    );
  }

  /** Fetches the issues that have not been seen yet. GitHub's search would lag behind, and a label can be removed. */
  catchUp(): Promise<void> {
    const seen = new Set(this.issues.keys());
    const query = { ...this.at, state: 'all', sort: 'created', direction: 'desc', per_page: 100 } as const;
    return this.github.ask(`list the issues of ${this.repository}`, async (client) => {
      for await (const { data } of client.paginate.iterator('GET /repos/{owner}/{repo}/issues', query)) {
        const page = z.array(Issue).parse(data);
        for (const issue of page) this.issues.set(issue.number, issue);
        if (page.some(({ number }) => seen.has(number))) return;
      }
    });
  }

  /** Returns the issue that is recorded in the finding, or else the oldest issue with the finding's mark. */
  issueOf(finding: Finding): Issue | undefined {
    const { issue } = finding;
    const issues = [...this.issues.values()].filter((each) => !each.pull_request);
    const marked = issues.filter(({ body }) => body?.includes(markOf(finding)));
    return (
      issues.find(({ html_url }) => html_url === issue?.url) ?? marked.sort((a, b) => a.number - b.number)[0]
    );
  }

  linkTo({ number, html_url: url }: Issue): NonNullable<Finding['issue']> {
    return { repository: this.repository, number, url };
  }

  create(text: { title: string; body: string; labels?: string[] }): Promise<Issue> {
    return this.github.ask(`file an issue in ${this.repository}`, async (client) =>
      Issue.parse((await client.request('POST /repos/{owner}/{repo}/issues', { ...this.at, ...text })).data),
    );
  }

  /** Does nothing if the last comment starts with the same line, as after a run that was cut short. */
  comment({ number }: Issue, body: string): Promise<void> {
    const at = { ...this.at, issue_number: number };
    return this.github.ask(`comment on #${number}`, async (client) => {
      const path = '/repos/{owner}/{repo}/issues/{issue_number}/comments';
      const last = (await client.paginate(`GET ${path}`, { ...at, per_page: 100 })).at(-1);
      if (last?.body?.split('\n')[0] !== body.split('\n')[0])
        await client.request(`POST ${path}`, { ...at, body });
    });
  }

  async setState({ number }: Issue, reason: 'completed' | 'duplicate' | 'reopened'): Promise<void> {
    const [state, verb] =
      reason === 'reopened' ? (['open', 'reopen'] as const) : (['closed', 'close'] as const);
    const { data } = await this.github.ask(`${verb} #${number}`, (client) =>
      client.request('PATCH /repos/{owner}/{repo}/issues/{issue_number}', {
        ...{ ...this.at, issue_number: number },
        ...{ state, state_reason: reason },
      }),
    );
    if (data.state !== state) throw new MachineError(`GitHub did not ${verb} #${number}. Do that by hand.`);
  }

  async unlabel(issue: Issue, label: string): Promise<void> {
    const name = labelOn(issue, label);
    if (!name) return;
    await this.github.ask(`take the label off #${issue.number}`, (client) =>
      client
        .request('DELETE /repos/{owner}/{repo}/issues/{issue_number}/labels/{name}', {
          ...{ ...this.at, issue_number: issue.number },
          name,
        })
        .catch((error: unknown) => {
          // Someone else has removed the label.
          if ((error as { status?: number }).status !== 404) throw error;
        }),
    );
  }
}
