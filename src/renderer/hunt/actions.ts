import { FIXED_LABEL, TOKEN_VARIABLE, type Filing } from '../../contract/findings.ts';
import type { Finding } from '../../contract/hunt.ts';
import { lab } from '../lab/connection.ts';
import { ask } from '../shell/ask.tsx';
import { go } from '../shell/place.ts';
import type { HuntTabProps } from './draft.ts';

const repoField = ({ draft, location }: HuntTabProps) => ({
  label: 'Repository',
  placeholder: 'owner/name',
  value: draft.repos[location.host],
  hint: `The token is read from ${TOKEN_VARIABLE}, which must be set when Bugwalk starts.`,
});

export const dryRun = (
  tabProps: HuntTabProps,
  show: (filing: Filing) => void,
  ids?: string[],
): Promise<boolean> =>
  ask({
    title: 'File on GitHub',
    action: 'Preview',
    text: 'You see each issue before anything is written.',
    fields: { repo: repoField(tabProps) },
    async submit({ repo }) {
      const { draft, change, location } = tabProps;
      show(await lab.fileFindings({ ...location, ids, repo: repo.trim() }));
      change({ repos: { ...draft.repos, [location.host]: repo.trim() } });
    },
  });

export const askToRecheck = (tabProps: HuntTabProps, ids?: string[]): Promise<boolean> =>
  ask({
    title: ids ? 'Verify this fix' : 'Verify fixes',
    action: 'Verify',
    text: `${ids ? 'Its check runs' : 'The checks of what is said to be fixed, and of the archive, run'} on the host's folder as it is now. With a repository, issues are closed, commented on and reopened.`,
    fields: {
      repo: { ...repoField(tabProps), optional: true, placeholder: 'None: only here' },
      label: {
        label: 'Label of fixed issues',
        optional: true,
        placeholder: FIXED_LABEL,
        value: tabProps.draft.fixedLabel,
      },
    },
    async submit({ repo, label }) {
      const { draft, change, location } = tabProps;
      const github = repo.trim() ? { repo: repo.trim(), fixedLabel: label.trim() || undefined } : {};
      change({ repos: { ...draft.repos, [location.host]: repo.trim() }, fixedLabel: label.trim() });
      go({ screen: 'hunt', job: await lab.startRecheck({ ...location, ids, ...github }) });
    },
  });

export const makeCase = ({ location }: HuntTabProps, { id }: Finding): Promise<boolean> =>
  ask({
    title: 'Make a case',
    action: 'Make the case',
    text: "Its clean code is the host's folder as it is now, and its bug undoes the fix.",
    fields: {
      only: {
        ...{ label: 'Files that hold the fix', hint: 'One glob a line.', type: 'lines', optional: true },
        placeholder: 'All source that has changed',
      },
    },
    submit: async ({ only }) =>
      go({
        screen: 'hunt',
        job: await lab.startFindingCase({
          ...location,
          id,
          only: only.split('\n').map((glob) => glob.trim()),
        }),
      }),
  });
