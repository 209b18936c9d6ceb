// The actions on cases that buttons, menus and shortcuts run.
import { bridge, lab, failureText } from '../lab/connection.ts';
import { refresh } from '../lab/polled.ts';
import { jobEnded } from '../lab/useJob.ts';
import { saveAll } from '../lab/useText.ts';
import { sandboxForUntrustedCode } from '../share/actions.ts';
import { ask, withPath } from '../shell/ask.tsx';
import { go, usePlace, type ScreenAddress } from '../shell/place.ts';
import { showToast } from '../shell/toasts.tsx';
import { count, baseName } from '../ui/words.ts';
import { areBugEdits, forgetBugEdits, type Meaning } from './edit/meaning.ts';
import { readCases, useCases } from './store.ts';

export const reveal = (path: string) => bridge && { label: 'Show', run: () => bridge?.reveal(path) };

export async function showCase(
  dir: string,
  tab?: Extract<ScreenAddress, { screen: 'cases' }>['tab'],
): Promise<void> {
  await readCases();
  useCases.setState({ chosen: [] });
  go({ screen: 'cases', dir, tab });
}

export async function askForNewCase(host?: string): Promise<void> {
  const hosts = await lab.listHosts();
  await ask({
    title: 'New case',
    action: 'Create',
    text: 'You get a copy of the app in which to make the bug, and files to fill in.',
    fields: {
      name: { label: 'Name', placeholder: 'search misses capitals' },
      host: { label: 'Host', value: host, options: hosts.map(({ name }) => [name, name]) },
    },
    submit: async (values) => showCase(await lab.newCase(values), 'Edit'),
  });
}

export const openCase = (): Promise<void> =>
  withPath({ title: "Open a case's folder", kind: 'folder' }, async (path) =>
    showCase(await lab.openCase(path)),
  );

export async function forgetCases(dirs: string[]): Promise<void> {
  const removable = dirs.filter(
    (dir) => useCases.getState().rows?.find((row) => row.dir === dir)?.origin !== 'catalog',
  );
  if (!removable.length) return showToast('plain', 'The catalog is always listed.');
  await ask({
    title: `Take ${count(removable.length, 'case')} off the list?`,
    action: 'Take off',
    text: 'No file is deleted. To list a case again, open its folder.',
    async submit() {
      for (const dir of removable) await lab.forgetCase(dir);
      useCases.setState({ chosen: [] });
    },
  });
}

export async function captureAs(dir: string, meaning: Meaning): Promise<void> {
  await saveAll();
  const { file, changed, backup, updated } = await lab.capture(dir, meaning);
  forgetBugEdits(dir);
  const kept = backup ? ` The one before is kept as ${baseName(backup)}.` : '';
  const merged = updated.length
    ? ` The app's own changes were merged into ${count(updated.length, 'file')}.`
    : '';
  showToast('good', `Wrote ${baseName(file)}, which changes ${changed.join(', ')}.${kept}${merged}`);
}

/** Before a run, captures edits that were typed here as the bug. No other edit is ever captured automatically. */
async function captureBug(dir: string): Promise<void> {
  if (areBugEdits(dir, (await lab.listCaseFiles(dir)).uncaptured)) await captureAs(dir, 'bug');
}

let isStarting = false;

/** Several cases run one after another, because one job already uses every core. */
export async function qualifyCases(dirs: string[], how: { quick: boolean; cold?: boolean }): Promise<void> {
  if (isStarting || useCases.getState().queue.length)
    return showToast('plain', 'Other cases are waiting to start.');
  isStarting = true;
  try {
    await saveAll();
    const rows = (await lab.summariseCases(dirs)).filter(({ last }) => last?.verdict !== 'running');
    const foreign = rows.filter(({ origin, raced }) => origin === 'imported' || raced);
    const where = foreign.length ? await sandboxForUntrustedCode() : {};
    if (!where) return;
    const starts = rows.map(
      (row) => () => lab.startQualification({ case: row.dir, ...how, ...(foreign.includes(row) && where) }),
    );
    if (dirs.length > 1)
      return void qualifyInSequence(
        rows.map(({ dir }) => dir),
        starts,
      );
    if (rows[0]) await captureBug(rows[0].dir);
    await starts[0]?.();
    if (usePlace.getState().cases.tab !== 'Edit') go({ screen: 'cases', dir: dirs[0], tab: 'Qualification' });
  } finally {
    isStarting = false;
  }
}

async function qualifyInSequence(dirs: string[], starts: (() => Promise<string>)[]): Promise<void> {
  useCases.setState({ queue: dirs });
  for (const [index, dir] of dirs.entries()) {
    if (!useCases.getState().queue.includes(dir)) return;
    const started = starts[index]?.().finally(refresh);
    useCases.setState({ queue: dirs.slice(index + 1) });
    await started
      ?.then(jobEnded)
      .catch((error: unknown) => showToast('bad', `${baseName(dir)}: ${failureText(error)}`));
  }
}

/** With an empty list, the site covers every case that has run. */
export async function askToWriteSite(cases: string[]): Promise<void> {
  let showAll = false;
  const isConfirmed = await ask({
    title: 'Write a results site',
    action: 'Choose a folder…',
    text: `Pages that open from a file, with the report, matrix, certificate and timeline of ${cases.length ? count(cases.length, 'case') : 'every case that has run'}.`,
    fields: {
      secrets: {
        label: 'The bug, the fix and the checks',
        options: [
          ['out', 'Leave them out'],
          ['in', 'Show them: any agent that reads the site has the answers'],
        ],
      },
    },
    submit: ({ secrets }) => (showAll = secrets === 'in'),
  });
  if (!isConfirmed) return;
  await withPath(
    { title: 'Choose where to put the site', kind: 'new folder', name: 'bugwalk-site' },
    async (out) => {
      const { index, cases: written, warnings } = await lab.writeSite({ cases, out, reveal: showAll });
      showToast(
        warnings.length ? 'warn' : 'good',
        [`Wrote ${count(written, 'case')} to ${index}`, ...warnings].join('\n'),
        reveal(index),
      );
    },
  );
}
